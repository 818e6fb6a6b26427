// A set of objects that can always take another: each is one bit in a bitmap, and its block joins a
// list.

#pragma once

#include <cstddef>
#include <optional>

#include "heap/heap_bitmap.h"
#include "heap/object.h"
#include "heap/worker_lock.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class SpillSet {
 public:
  SpillSet(const BlockTable& table, WorkerLock& lock)
      : table_(table), lock_(lock), bits_(table.geometry()), blocks_(table.size()) {}

  // While helpers are at work, these two require it.
  WorkerLock& lock() const { return lock_; }
  void add(Ref object);
  std::optional<Ref> take();

  void* bitmap() const { return bits_.words(); }

  struct Usage {
    std::size_t scratch_bytes = 0;  // of the bitmap, at its fullest
    std::size_t additions = 0;
  };
  // Since the last call. Requires an empty set, and no helper at work.
  Usage take_usage();

 private:
  struct ListedBlock {
    bool listed;
    Address lowest;  // no object of the block that is in the set lies below it
    std::optional<BlockId> next;
  };

  const BlockTable& table_;
  WorkerLock& lock_;
  HeapBitmap bits_;
  platform::SideTable<ListedBlock> blocks_;
  std::optional<BlockId> top_block_;
  std::size_t listed_blocks_ = 0;
  std::size_t most_listed_blocks_ = 0;
  std::size_t additions_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
