// Scenarios for a heap with midden::Config's defaults, where it takes megabytes to start a cycle.

#pragma once

#include "fuzz/generator/random.h"
#include "fuzz/generator/target.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// Ordinary steps, with enough allocation between them to fill nurseries and grow the old
// generation. The result is valid and within the format's limits, and far beyond the fuzz budget.
repro::Scenario generate_full_size(Target target, Random& random);

}  // namespace midden::fuzz
