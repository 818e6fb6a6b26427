#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "heap/object.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Hands slots to `visit` in order, but some at a time, so that the headers of their objects are all
// being fetched at once. Tracing otherwise waits for each in turn.
template <class Visit>
class SlotBatch {
 public:
  explicit SlotBatch(Visit visit) : visit_(visit) {}

  MIDDEN_INLINE void add(Word& slot, Ref referent) {
    __builtin_prefetch(reinterpret_cast<const void*>(referent.start()));
    slots_[size_++] = &slot;
    if (size_ == slots_.size()) flush();
  }

  // Out of line, which leaves the registers to the loop that adds.
  [[gnu::noinline]] void flush() {
    const std::size_t size = std::exchange(size_, 0);
    for (std::size_t i = 0; i != size; ++i) visit_(*slots_[i]);
  }

 private:
  Visit visit_;
  std::size_t size_ = 0;
  std::array<Word*, 32> slots_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
