#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "midden/word.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Holds slots for a short while, so that many of their objects are being fetched at once. Tracing
// otherwise waits for each in turn.
class SlotQueue {
 public:
  enum class Source : std::uint8_t { scan, remembered_set };

  struct Entry {
    Word* slot;
    Source source;
  };

  bool is_empty() const { return pushed_ == popped_; }
  bool is_full() const { return pushed_ - popped_ == capacity; }
  void push(Entry entry) { entries_[pushed_++ % capacity] = entry; }
  Entry pop() { return entries_[popped_++ % capacity]; }

 private:
  static constexpr std::uint32_t capacity = 16;

  std::uint32_t pushed_ = 0;
  std::uint32_t popped_ = 0;
  std::array<Entry, capacity> entries_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
