#include "collect/mark_stack.h"

#include <algorithm>
#include <utility>

namespace midden::inline MIDDEN_FLAVOUR::internal {

MarkStack::MarkStack(const BlockTable& table, std::size_t capacity)
    : table_(table), tasks_(capacity), spilled_(table.geometry()), spilled_blocks_(table.size()) {}

MarkStack::Usage MarkStack::take_usage() {
  MIDDEN_ASSERT(size_ == 0 && !top_block_, "a trace ends with nothing left to scan");
  const std::size_t bitmap_bytes_per_block = table_.block_bytes() / bits_per_word;
  return {std::exchange(high_water_, 0) * sizeof(ScanTask) +
              std::exchange(most_listed_blocks_, 0) * bitmap_bytes_per_block,
          std::exchange(spills_, 0)};
}

bool MarkStack::raise_high_water() {
  if (high_water_ == tasks_.size()) return false;
  ++high_water_;
  return true;
}

void MarkStack::spill(ScanTask task) {
  MIDDEN_ASSERT(task.first_element == 0, "only whole objects are spilled");
  ++spills_;
  const Address address = task.object.address();
  spilled_.set(address);
  const BlockId id = table_.id_at(address);
  SpilledBlock& block = spilled_blocks_[index_of(id)];
  if (block.listed) {
    block.lowest = std::min(block.lowest, address);
    return;
  }
  block = {true, address, std::exchange(top_block_, id)};
  most_listed_blocks_ = std::max(most_listed_blocks_, ++listed_blocks_);
}

// One object at a time, so that even a stack of one entry makes progress.
std::optional<ScanTask> MarkStack::unspill() {
  while (top_block_) {
    SpilledBlock& block = spilled_blocks_[index_of(*top_block_)];
    const Address end = table_.range_of(*top_block_).end;
    block.lowest = spilled_.find_set({block.lowest, end});
    if (block.lowest != end) {
      spilled_.clear(block.lowest);
      return ScanTask{Ref(block.lowest), 0};
    }
    block.listed = false;
    top_block_ = block.next;
    --listed_blocks_;
  }
  return std::nullopt;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
