#pragma once

#include <cstddef>

#include "heap/heap_bitmap.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A set of word addresses in the heap. It never allocates, and clearing it takes time in proportion
// to the blocks that it touches.
class AddressSet {
 public:
  explicit AddressSet(const BlockTable& table)
      : table_(table),
        bits_(table, platform::WhenFree::anything),
        listed_(table.size()),
        blocks_(table.coverage(), table.block_bytes()) {}

  bool contains(Address address) const { return bits_.test(address); }

  // Returns true if the address was not already in the set.
  bool insert(Address address) {
    if (contains(address)) return false;
    bits_.set(address);
    const BlockId id = table_.id_at(address);
    if (listed_.test(index_of(id))) return true;
    listed_.set(index_of(id));
    blocks_[block_count_++] = id;
    return true;
  }

  void erase(Address address) { bits_.clear(address); }

  // `visit` may erase what it is given.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i != block_count_; ++i) {
      bits_.for_each_set(table_.range_of(blocks_[i]), visit);
    }
  }

  void clear() {
    while (block_count_ != 0) {
      const BlockId id = blocks_[--block_count_];
      bits_.clear(table_.range_of(id));
      listed_.clear(index_of(id), index_of(id) + 1);
    }
  }

 private:
  const BlockTable& table_;
  HeapBitmap bits_;
  Bitmap listed_;
  platform::SideTable<BlockId> blocks_;
  std::size_t block_count_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
