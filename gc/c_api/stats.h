#pragma once

#include "midden/midden.h"
#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

midden_heap_stats to_c(const HeapStats& heap);

// The result points at `heap`, which stands for cycle.heap.
midden_cycle_stats to_c(const CycleStats& cycle, const midden_heap_stats& heap);

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
