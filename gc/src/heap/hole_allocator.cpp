#include "heap/hole_allocator.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// An object larger than this is medium. Searching for its hole would skip, and so waste, many holes
// that smaller objects could use.
constexpr std::size_t medium_object_bytes = 256;

// The number of blocks that a medium object searches before it takes a fresh block.
constexpr std::size_t medium_search_blocks = 4;

}  // namespace

void HoleAllocator::forget_holes() {
  hole_ = medium_hole_ = {};
  unsearched_ = medium_unsearched_ = {};
  medium_block_.reset();
  picked_over_ = {};
  supply_.forget_offered();
}

BumpRegion HoleAllocator::lend_hole() {
  if (hole_.fits(word_bytes)) {
    marks_.set({hole_.cursor, hole_.limit});
    table_.at(hole_.cursor).occupied_bytes += hole_.limit - hole_.cursor;
  }
  return hole_;
}

void HoleAllocator::take_back(const BumpRegion& unfilled) {
  hole_ = unfilled;
  if (!hole_.fits(word_bytes)) return;
  marks_.clear({hole_.cursor, hole_.limit});
  table_.at(hole_.cursor).occupied_bytes -= hole_.limit - hole_.cursor;
}

bool HoleAllocator::lend_next_hole(BumpRegion& loan, std::size_t bytes) {
  if (bytes > medium_object_bytes || loan.limit != unsearched_.begin) return false;
  const Range unfilled{loan.cursor, loan.limit};
  if (!take_gap(unsearched_, bytes, loan)) return false;
  const Range next{loan.cursor, loan.limit};
  marks_.clear_few(unfilled);
  marks_.set(next);
  table_.at(next.begin).occupied_bytes += next.bytes() - unfilled.bytes();
  return true;
}

void HoleAllocator::hand_back() {
  const auto block_of = [this](const BumpRegion& region) {
    return region.limit != 0 ? std::optional(table_.id_at(region.limit - 1)) : std::nullopt;
  };
  for (const std::optional<BlockId> id : {block_of(hole_), block_of(medium_hole_), medium_block_}) {
    if (id && !picked_over_.contains(table_, *id)) picked_over_.push(table_, *id);
  }
  while (const std::optional<BlockId> id = picked_over_.pop(table_)) supply_.offer(*id);
}

BumpRegion* HoleAllocator::find_room(std::size_t bytes) {
  if (bytes > medium_object_bytes && (medium_hole_.fits(bytes) || advance_to_medium_hole(bytes))) {
    return &medium_hole_;
  }
  if (advance_to_hole(bytes)) return &hole_;
  if (medium_hole_.fits(bytes)) {
    hole_ = std::exchange(medium_hole_, {});
    return &hole_;
  }
  return open_fresh_block(hole_) ? &hole_ : nullptr;
}

bool HoleAllocator::advance_to_hole(std::size_t bytes) {
  while (!take_gap(unsearched_, bytes, hole_)) {
    std::optional<BlockId> next = picked_over_.pop(table_);
    if (!next) next = supply_.take_offered();
    if (!next) return false;
    unsearched_ = begin_search(*next);
  }
  return true;
}

bool HoleAllocator::advance_to_medium_hole(std::size_t bytes) {
  medium_hole_ = {};
  for (std::size_t tried = 0; !take_gap(medium_unsearched_, bytes, medium_hole_); ++tried) {
    if (medium_block_) picked_over_.push(table_, *medium_block_);
    medium_block_ = tried < medium_search_blocks ? supply_.take_offered() : std::nullopt;
    if (!medium_block_) {
      if (!open_fresh_block(medium_hole_)) return false;
      if (tried != 0 || hole_.fits(word_bytes)) ++effort_.holes_bypassed;
      return true;
    }
    medium_unsearched_ = begin_search(*medium_block_);
  }
  return true;
}

// Sets `hole` to the first gap in `unsearched` that fits, and advances `unsearched` past it.
// Returns false if no gap fits.
bool HoleAllocator::take_gap(Range& unsearched, std::size_t bytes, BumpRegion& hole) {
  while (unsearched.bytes() != 0) {
    const Range gap = table_.first_usable_part(marks_.first_gap(unsearched));
    unsearched.begin = gap.end;
    if (gap.bytes() < bytes) continue;
    ++effort_.holes_reused;
    hole = {gap.begin, gap.end};
    return true;
  }
  return false;
}

Range HoleAllocator::begin_search(BlockId id) {
  ++effort_.blocks_searched;
  return table_.range_of(id);
}

bool HoleAllocator::open_fresh_block(BumpRegion& region) {
  const std::optional<BlockId> id = supply_.take_fresh();
  if (!id) return false;
  const Range range = table_.range_of(*id);
  region = {range.begin, range.end};
  return true;
}

void HoleAllocator::check_invariants() const {
  supply_.check_invariants();
  const Range hole{hole_.cursor, hole_.limit};
  const Range medium_hole{medium_hole_.cursor, medium_hole_.limit};
  for (const Range held : {hole, medium_hole, unsearched_, medium_unsearched_}) {
    if (held.bytes() == 0) continue;
    const BlockId id = table_.id_at(held.begin);
    MIDDEN_CHECK(supply_.may_fill(id) && !supply_.offers(id), "a block has one allocator");
  }
  for (const Range held : {hole, medium_hole}) {
    MIDDEN_CHECK(held.bytes() == 0 || marks_.set_bytes(held) == 0, "a hole holds no object");
  }
  std::size_t count = 0;
  picked_over_.for_each(table_, [&](BlockId id) {
    MIDDEN_CHECK(supply_.may_fill(id) && ++count <= table_.size(), "picked-over blocks are in use");
  });
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
