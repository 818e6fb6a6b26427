// A garbage-collected heap. A process may have any number of heaps, but an object must not refer to
// an object in another heap.
//
//   midden::Heap heap;
//   midden::Mutator mutator(heap, "main");
//
// Every mutator must detach before its heap is destroyed. The heap then runs the destructors of all
// remaining objects, but no finalizers, and sets every Persistent and Pinned to null.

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
  // Throws std::invalid_argument, which names the bad Config field or environment variable, or
  // std::bad_alloc.
  explicit Heap(const Config& config = {});
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  // The next three functions may be called from any thread at any time, even from an object's
  // destructor.
  const Config& config() const;
  // Each mutator counts the write barrier's probes privately, so they appear here only after the
  // next pause or its detach.
  ProbeCounts probes() const;
  // Subtracts bytes that Mutator::add_external_bytes added.
  void remove_external_bytes(std::size_t bytes);

 private:
  friend internal::HeapState& state_of(const Heap& heap) { return *heap.state_; }

  std::unique_ptr<internal::HeapState> state_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
