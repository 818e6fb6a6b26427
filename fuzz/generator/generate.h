#pragma once

#include "fuzz/generator/random.h"
#include "fuzz/generator/target.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// A new scenario, valid and within the fuzz budget.
repro::Scenario generate(Target target, Random& random);
// The same, with sizes that suit these settings. It has others if they alone break the budget.
repro::Scenario generate(Target target, const repro::HeapSettings& settings, Random& random);

}  // namespace midden::fuzz
