#include "collect/spill_set.h"

#include <algorithm>
#include <utility>

namespace midden::inline MIDDEN_FLAVOUR::internal {

void SpillSet::add(Ref object) {
  lock_.assert_held();
  ++additions_;
  const Address address = object.address();
  bits_.set(address);
  const BlockId id = table_.id_at(address);
  ListedBlock& block = blocks_[index_of(id)];
  if (block.listed) {
    block.lowest = std::min(block.lowest, address);
    return;
  }
  block = {true, address, std::exchange(top_block_, id)};
  most_listed_blocks_ = std::max(most_listed_blocks_, ++listed_blocks_);
}

std::optional<Ref> SpillSet::take() {
  lock_.assert_held();
  while (top_block_) {
    ListedBlock& block = blocks_[index_of(*top_block_)];
    const Address end = table_.range_of(*top_block_).end;
    block.lowest = bits_.find_set({block.lowest, end});
    if (block.lowest != end) {
      bits_.clear(block.lowest);
      return Ref(block.lowest);
    }
    block.listed = false;
    top_block_ = block.next;
    --listed_blocks_;
  }
  return std::nullopt;
}

SpillSet::Usage SpillSet::take_usage() {
  MIDDEN_ASSERT(!top_block_, "a trace ends with nothing left to scan");
  const std::size_t bitmap_bytes_per_block = table_.block_bytes() / bits_per_word;
  return {std::exchange(most_listed_blocks_, 0) * bitmap_bytes_per_block,
          std::exchange(additions_, 0)};
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
