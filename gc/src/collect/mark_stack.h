// The objects that are marked but not yet scanned.
//
// The stack is fixed. What does not fit is spilled as one bit in a bitmap, and its block joins a
// list, so overflow allocates nothing and never makes an object be scanned twice.

#pragma once

#include <cstddef>
#include <optional>

#include "heap/heap_bitmap.h"
#include "heap/object.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct ScanTask {
  Ref object;
  std::size_t first_element;  // non-zero: the rest of an array
};

class MarkStack {
 public:
  MarkStack(const BlockTable& table, std::size_t capacity);

  // The rest of an array cannot be spilled, so it is pushed straight after a pop.
  void push(ScanTask task) {
    if (size_ == high_water_ && !raise_high_water()) [[unlikely]]
      return spill(task);
    tasks_[size_++] = task;
  }

  std::optional<ScanTask> pop() {
    if (size_ != 0) [[likely]]
      return tasks_[--size_];
    return unspill();
  }

  bool is_half_full() const { return 2 * size_ > tasks_.size(); }

  struct Usage {
    std::size_t scratch_bytes;
    std::size_t spills;
  };
  // Since the last call. Requires an empty stack.
  Usage take_usage();

 private:
  struct SpilledBlock {
    bool listed;
    Address lowest;  // no spilled object of the block lies below it
    std::optional<BlockId> next;
  };

  bool raise_high_water();
  void spill(ScanTask task);
  std::optional<ScanTask> unspill();

  const BlockTable& table_;
  platform::SideTable<ScanTask> tasks_;
  std::size_t size_ = 0;
  std::size_t high_water_ = 0;

  HeapBitmap spilled_;
  platform::SideTable<SpilledBlock> spilled_blocks_;
  std::optional<BlockId> top_block_;
  std::size_t listed_blocks_ = 0;
  std::size_t most_listed_blocks_ = 0;
  std::size_t spills_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
