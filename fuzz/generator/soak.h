// Generates soaks: long programs that behave like real runtimes, on the library's default settings.

#pragma once

#include "fuzz/generator/random.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// Returns a soak that is valid and within the format's limits. Most soaks are scaled down, and take
// a fraction of a second. The rest allocate gigabytes.
repro::Scenario generate_soak(Random& random);

}  // namespace midden::fuzz
