// Draws the conditions under which a scenario runs: the heap settings, the schedule and the faults.

#pragma once

#include "fuzz/generator/random.h"
#include "fuzz/generator/target.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// Returns valid settings. Most sizes are tiny, so that a few objects fill a block or the nursery.
repro::HeapSettings draw_settings(Target target, Random& random);
repro::Schedule draw_schedule(const repro::HeapSettings& settings, Random& random);
repro::Fault draw_fault(Random& random);

}  // namespace midden::fuzz
