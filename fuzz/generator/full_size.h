// Generates scenarios for a heap with midden::Config's default sizes. Such a heap collects only
// after megabytes of allocation.

#pragma once

#include "fuzz/generator/random.h"
#include "fuzz/generator/target.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// Returns an ordinary generated scenario, with enough allocation inserted to fill nurseries and
// grow the old generation. It is valid and within the format's limits, but far over the fuzz
// budget.
repro::Scenario generate_full_size(Target target, Random& random);

}  // namespace midden::fuzz
