// Keeps every heap usable in the child of a fork. fork.cpp says how.

#pragma once

#include "midden/internal/list.h"
#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Registers a heap with the fork handlers for the lifetime of this object.
class ForkEntry : public Link<> {
 public:
  explicit ForkEntry(HeapState& heap);
  ~ForkEntry();

  HeapState& heap() const { return heap_; }

 private:
  HeapState& heap_;
};

// Blocks until the fork is over. A mutator calls this at a safepoint when it sees `fork_requested`.
void hold_for_fork(const MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
