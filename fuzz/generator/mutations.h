// Edits scenarios by their structure. Each must be valid, have a thread and be within the fuzz
// budget, and so is every result.

#pragma once

#include "fuzz/generator/random.h"
#include "fuzz/generator/target.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// A few small edits, or now and then a new scenario altogether.
repro::Scenario mutate(repro::Scenario scenario, Target target, Random& random);

// `scenario`, with steps, a thread or the conditions of `donor`.
repro::Scenario cross_over(repro::Scenario scenario, const repro::Scenario& donor, Random& random);

}  // namespace midden::fuzz
