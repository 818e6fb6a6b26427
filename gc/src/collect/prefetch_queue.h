#pragma once

#include <array>
#include <cstdint>

#include "heap/object.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A FIFO that delays each entry briefly while its object's header is prefetched. The cache misses
// then overlap, where a plain loop would wait for each in turn.
template <class Entry>
class PrefetchQueue {
 public:
  static constexpr std::uint32_t capacity = 64;

  std::uint32_t size() const { return pushed_ - popped_; }

  void push(Entry entry, Ref needed) {
    MIDDEN_ASSERT(size() != capacity, "a prefetch queue has room");
    __builtin_prefetch(reinterpret_cast<const void*>(needed.start()));
    entries_[pushed_++ % capacity] = entry;
  }
  Entry pop() { return entries_[popped_++ % capacity]; }
  void clear() { popped_ = pushed_; }

 private:
  std::uint32_t pushed_ = 0;
  std::uint32_t popped_ = 0;
  std::array<Entry, capacity> entries_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
