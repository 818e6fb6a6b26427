// What a scenario's steps run under: the heap's settings, the schedule and the faults.

#pragma once

#include "fuzz/generator/random.h"
#include "fuzz/generator/target.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// Always valid, and mostly tiny, so that a few objects cross every boundary.
repro::HeapSettings draw_settings(Target target, Random& random);
repro::Schedule draw_schedule(const repro::HeapSettings& settings, Random& random);
repro::Fault draw_fault(Random& random);

}  // namespace midden::fuzz
