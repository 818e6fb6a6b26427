#pragma once

#include <array>
#include <cstdint>

#include "midden/midden.h"
#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

midden_heap_stats to_c(const HeapStats& heap);

using PhaseNanoseconds = std::array<std::uint64_t, phase_count>;
PhaseNanoseconds to_c(const PhaseTimes& times);

// The result points to `heap` and `phase_ns`, which are the C forms of cycle.heap and cycle.phases.
midden_cycle_stats to_c(const CycleStats& cycle, const midden_heap_stats& heap,
                        const PhaseNanoseconds& phase_ns);

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
