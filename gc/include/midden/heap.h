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

  // The remaining functions may be called from any thread at any time, even from an object's
  // destructor.

  // Returns the settings that the heap began with. An automatic limit is replaced by its value.
  const Config& config() const;
  std::size_t limit() const;
  // Changes the heap limit, rounded down to whole blocks. If the heap holds more than that, it
  // collects as soon as it needs more memory, and allocations fail until enough is freed. Returns
  // false if the limit is under four blocks or above the heap's reservation of addresses (see
  // Config::reservation_factor).
  [[nodiscard]] bool set_limit(std::size_t bytes);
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
