#include "heap/hole_allocator.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Searching for a bigger object than this would pass over, and so waste, many usable holes.
constexpr std::size_t medium_object_bytes = 256;

// How many blocks such an object tries before it takes a fresh one.
constexpr std::size_t medium_search_blocks = 4;

// A block with less than this fraction free is left alone.
constexpr std::size_t min_free_fraction = 16;

}  // namespace

void HoleAllocator::offer(BlockId id) {
  const BlockTable& table = pool_.table();
  const std::size_t free_bytes = table.block_bytes() - table[id].occupied_bytes;
  if (free_bytes < table.block_bytes() / min_free_fraction) return;
  offered_.push(table, id);
  offered_bytes_ += free_bytes;
}

std::optional<BlockId> HoleAllocator::take_offered() {
  const BlockTable& table = pool_.table();
  const std::optional<BlockId> id = offered_.pop(table);
  if (id) offered_bytes_ -= table.block_bytes() - table[*id].occupied_bytes;
  return id;
}

void HoleAllocator::forget_holes() {
  hole_ = medium_hole_ = {};
  unsearched_ = medium_unsearched_ = {};
  medium_block_.reset();
  offered_ = picked_over_ = {};
  offered_bytes_ = 0;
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
    std::optional<BlockId> next = picked_over_.pop(pool_.table());
    if (!next) next = take_offered();
    if (!next) return false;
    unsearched_ = begin_search(*next);
  }
  return true;
}

bool HoleAllocator::advance_to_medium_hole(std::size_t bytes) {
  medium_hole_ = {};
  for (std::size_t tried = 0; !take_gap(medium_unsearched_, bytes, medium_hole_); ++tried) {
    if (medium_block_) picked_over_.push(pool_.table(), *medium_block_);
    medium_block_ = tried < medium_search_blocks ? take_offered() : std::nullopt;
    if (!medium_block_) {
      if (!open_fresh_block(medium_hole_)) return false;
      if (tried != 0 || hole_.fits(word_bytes)) probes_.hit(Probe::hole_bypassed);
      return true;
    }
    medium_unsearched_ = begin_search(*medium_block_);
  }
  return true;
}

// Makes `hole` the first gap that fits, and leaves what follows it unsearched.
bool HoleAllocator::take_gap(Range& unsearched, std::size_t bytes, BumpRegion& hole) {
  while (unsearched.bytes() != 0) {
    const Range gap = marks_.first_gap(unsearched);
    unsearched.begin = gap.end;
    if (gap.bytes() < bytes) continue;
    probes_.hit(Probe::hole_reused);
    hole = {gap.begin, gap.end};
    return true;
  }
  return false;
}

Range HoleAllocator::begin_search(BlockId id) {
  ++blocks_searched_;
  return pool_.table().range_of(id);
}

bool HoleAllocator::open_fresh_block(BumpRegion& region) {
  const std::optional<Span> span = pool_.acquire({kind_, Generation::old});
  if (!span) return false;
  const Range range = pool_.table().range_of(span->first);
  region = {range.begin, range.end};
  return true;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
