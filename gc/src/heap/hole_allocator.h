// Allocates small objects in the old generation: into the holes that a sweep left, then into fresh
// blocks.
//
// A search only goes forward, so a hole that it passes is lost until the next major. Medium objects
// would pass many, so they search on their own, and hand each block on when they are done with it.

#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "heap/heap_bitmap.h"
#include "heap/hole_supply.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// One thread's at a time. Several may draw on one supply.
class HoleAllocator {
 public:
  HoleAllocator(HoleSupply& supply, HeapBitmap& marks)
      : supply_(supply), table_(supply.table()), marks_(marks) {}

  // The memory comes marked, and counted in its block. Zero if there is no room.
  Address allocate(std::size_t bytes) {
    BumpRegion* const region = hole_.fits(bytes) ? &hole_ : find_room(bytes);
    if (region == nullptr) return 0;
    const Address start = region->take(bytes);
    marks_.set({start, start + bytes});
    table_.at(start).occupied_bytes += bytes;
    return start;
  }

  bool fits_current_hole(std::size_t bytes) const { return hole_.fits(bytes); }

  // All that is left of the current hole, marked and counted as one object would be. What the
  // borrower does not fill must come back before any call but these.
  BumpRegion lend_hole();
  void take_back(const BumpRegion& unfilled);
  // For a loan that `bytes` do not fit: swaps it for the hole that allocate would choose, if that
  // is in the same block. Holes may be only a few objects long, so this is worth a way of its own.
  bool lend_next_hole(BumpRegion& loan, std::size_t bytes);

  // Holes are found by the marks, so they must be forgotten before those are cleared. The supply's
  // are forgotten too.
  void forget_holes();
  // Offers the blocks that it has not filled to the supply's other allocators. It ends with that.
  void hand_back();

  struct Effort {
    std::size_t blocks_searched = 0;
    std::size_t holes_reused = 0;
    std::size_t holes_bypassed = 0;
  };
  // Since the last call.
  Effort take_effort() { return std::exchange(effort_, {}); }

  // Its supply's too. Requires that no hole is on loan.
  void check_invariants() const;

 private:
  BumpRegion* find_room(std::size_t bytes);
  bool advance_to_hole(std::size_t bytes);
  bool advance_to_medium_hole(std::size_t bytes);
  bool take_gap(Range& unsearched, std::size_t bytes, BumpRegion& hole);
  Range begin_search(BlockId id);
  bool open_fresh_block(BumpRegion& region);

  HoleSupply& supply_;
  BlockTable& table_;
  HeapBitmap& marks_;

  BumpRegion hole_;
  Range unsearched_{};  // the rest of the current hole's block

  // For medium objects that miss the current hole.
  BumpRegion medium_hole_;
  Range medium_unsearched_{};
  std::optional<BlockId> medium_block_;  // none while the hole is a fresh block

  BlockList picked_over_;  // by medium objects
  Effort effort_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
