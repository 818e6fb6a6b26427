// Reads every object, slot, root and ID back from the heap, for a relocation listener.

#pragma once

#include "heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// One of the first four kinds.
using Milestone = relocation::EventKind;

void take_census(HeapState& heap, Milestone milestone);

// Requires a pause in which no block is condemned, and the marks say where the old objects are.
inline void report_census(HeapState& heap, Milestone milestone) {
  if (heap.spaces.report.is_heard()) take_census(heap, milestone);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
