// Allocates small objects in the old generation: into the holes that a sweep left, then into fresh
// blocks.
//
// A search only goes forward, so a hole that it passes is lost until the next major. Medium objects
// would pass many, so they search on their own, and hand each block on when they are done with it.

#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "heap/block_pool.h"
#include "heap/heap_bitmap.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class HoleAllocator {
 public:
  HoleAllocator(BlockKind kind, BlockPool& pool, HeapBitmap& marks, SharedProbes& probes)
      : kind_(kind), pool_(pool), marks_(marks), probes_(probes) {}

  // The memory comes marked, and counted in its block. Zero if there is no room.
  Address allocate(std::size_t bytes) {
    BumpRegion* const region = hole_.fits(bytes) ? &hole_ : find_room(bytes);
    if (region == nullptr) return 0;
    const Address start = region->take(bytes);
    marks_.set({start, start + bytes});
    pool_.table().at(start).occupied_bytes += bytes;
    return start;
  }

  // Takes a swept block, if its holes are worth searching for.
  void offer(BlockId id);
  // Holes are found by the marks, so they must be forgotten before those are cleared.
  void forget_holes();

  // In the offered blocks that no search has come to yet.
  std::size_t offered_bytes() const { return offered_bytes_; }

  // How many blocks were searched since the last call.
  std::size_t take_search_count() { return std::exchange(blocks_searched_, 0); }

 private:
  BumpRegion* find_room(std::size_t bytes);
  bool advance_to_hole(std::size_t bytes);
  bool advance_to_medium_hole(std::size_t bytes);
  bool take_gap(Range& unsearched, std::size_t bytes, BumpRegion& hole);
  std::optional<BlockId> take_offered();
  Range begin_search(BlockId id);
  bool open_fresh_block(BumpRegion& region);

  BlockKind kind_;
  BlockPool& pool_;
  HeapBitmap& marks_;
  SharedProbes& probes_;

  BumpRegion hole_;
  Range unsearched_{};  // the rest of the current hole's block

  // For medium objects that miss the current hole.
  BumpRegion medium_hole_;
  Range medium_unsearched_{};
  std::optional<BlockId> medium_block_;  // none while the hole is a fresh block

  BlockList offered_;
  std::size_t offered_bytes_ = 0;
  BlockList picked_over_;  // by medium objects
  std::size_t blocks_searched_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
