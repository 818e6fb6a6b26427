// Rids the child of a fork of the threads that it does not have. All these require the ProcessLock.

#pragma once

#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Whether it is the calling thread's.
bool is_own(const MutatorState& mutator);
// Whether it waits with nothing half done. In the parent, requires the safepoint's lock.
bool is_at_rest(const HeapState& heap, const MutatorState& mutator);

// In the child, once ThreadRecord::all() holds only the missing threads: the first for each heap,
// and then the second.
void drop_missing_threads_from(HeapState& heap);
void forget_missing_threads();

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
