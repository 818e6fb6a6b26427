#include "heap/hole_allocator.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Searching for a bigger object than this would pass over, and so waste, many usable holes.
constexpr std::size_t medium_object_bytes = 256;

// A block with less than this fraction free is left alone.
constexpr std::size_t min_free_fraction = 16;

}  // namespace

void HoleAllocator::offer(BlockId id) {
  const BlockTable& table = pool_.table();
  const std::size_t free_bytes = table.block_bytes() - table[id].occupied_bytes;
  if (free_bytes >= table.block_bytes() / min_free_fraction) offered_.push(table, id);
}

void HoleAllocator::forget_holes() {
  hole_ = overflow_ = {};
  unsearched_ = {};
  offered_ = {};
}

BumpRegion* HoleAllocator::find_room(std::size_t bytes) {
  if (bytes > medium_object_bytes && hole_.fits(word_bytes)) {
    if (overflow_.fits(bytes) || open_fresh_block(overflow_)) {
      probes_.hit(Probe::hole_bypassed);
      return &overflow_;
    }
  }
  if (advance_to_hole(bytes)) {
    probes_.hit(Probe::hole_reused);
    return &hole_;
  }
  if (overflow_.fits(bytes)) {
    hole_ = std::exchange(overflow_, {});
    return &hole_;
  }
  return open_fresh_block(hole_) ? &hole_ : nullptr;
}

bool HoleAllocator::advance_to_hole(std::size_t bytes) {
  while (true) {
    const Range gap = marks_.first_gap(unsearched_);
    unsearched_.begin = gap.end;
    if (gap.bytes() >= bytes) {
      hole_ = {gap.begin, gap.end};
      return true;
    }
    if (unsearched_.bytes() == 0) {
      const std::optional<BlockId> next = offered_.pop(pool_.table());
      if (!next) return false;
      unsearched_ = pool_.table().range_of(*next);
      ++blocks_searched_;
    }
  }
}

bool HoleAllocator::open_fresh_block(BumpRegion& region) {
  const std::optional<Span> span = pool_.acquire({kind_, Generation::old});
  if (!span) return false;
  const Range range = pool_.table().range_of(span->first);
  region = {range.begin, range.end};
  return true;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
