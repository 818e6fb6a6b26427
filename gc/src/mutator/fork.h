// Keeps every heap usable in the child of a fork. fork.cpp says how.

#pragma once

#include "midden/internal/list.h"
#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Lists a heap for the fork handlers, for as long as it lives.
class ForkEntry : public Link<> {
 public:
  explicit ForkEntry(HeapState& heap);
  ~ForkEntry();

  HeapState& heap() const { return heap_; }

 private:
  HeapState& heap_;
};

// At a safepoint, for a mutator that has seen `fork_requested`.
void hold_for_fork(const MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
