// Cleans up, in the child of a fork, after the threads that the child does not have. Every function
// here requires the ProcessLock.

#pragma once

#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Returns whether the mutator belongs to the calling thread.
bool is_own(const MutatorState& mutator);
// Returns whether the mutator is stopped or blocked, with nothing half done. In the parent, this
// requires the safepoint's lock.
bool is_at_rest(const HeapState& heap, const MutatorState& mutator);

// In the child, call drop_missing_threads_from for each heap, and then forget_missing_threads once.
// Both require that ThreadRecord::all() holds only the missing threads.
void drop_missing_threads_from(HeapState& heap);
void forget_missing_threads();

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
