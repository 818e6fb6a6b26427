// A garbage-collected heap. A process may have any number; no reference leads from one to another.
//
//   midden::Heap heap;
//   midden::Mutator mutator(heap, "main");
//
// Destroying a heap requires that every mutator has detached. It runs the destructors of all
// remaining objects, runs no finalizer, and leaves every Persistent and Pinned null.

#pragma once

#include <cstddef>
#include <memory>

#include "midden/config.h"
#include "midden/probes.h"

namespace midden::inline MIDDEN_FLAVOUR {

namespace internal {
struct HeapState;
}

class Heap {
 public:
  // Throws std::invalid_argument, naming the field or the variable, or std::bad_alloc.
  explicit Heap(const Config& config = {});
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  // These three may be called from any thread at any time, and from an object's destructor.
  const Config& config() const;
  // The barrier's probes are counted per mutator, and arrive with the next pause or detach.
  ProbeCounts probes() const;
  // Takes back bytes that Mutator::add_external_bytes added.
  void remove_external_bytes(std::size_t bytes);

 private:
  friend internal::HeapState& state_of(const Heap& heap) { return *heap.state_; }

  std::unique_ptr<internal::HeapState> state_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
