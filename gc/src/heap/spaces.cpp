#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Checks one block, and returns the bytes of its objects that are unmarked and await the sweep.
std::size_t check_block(const Spaces& spaces, BlockId id) {
  const Block& block = spaces.table[id];
  const Range range = spaces.table.range_of(id);
  const Generation generation = spaces.table.generation_of(id);
  MIDDEN_CHECK(generation != Generation::condemned && !block.retained, "a cycle leaves no trace");
  MIDDEN_CHECK((block.kind == BlockKind::none) == (block.occupied_bytes == 0),
               "no empty span is in use");
  spaces.destructible.for_each_set(range, [&](Address start) {
    MIDDEN_CHECK(block.has_destructors && spaces.marks.test(start),
                 "a destructor is due only for a marked object, in a block that says so");
  });

  const std::size_t marked_bytes = spaces.marks.set_bytes(range);
  if (generation != Generation::old || block.kind == BlockKind::none || block.unmarked) {
    MIDDEN_CHECK(marked_bytes == 0, "only old objects are marked");
    return 0;
  }
  if (block.kind != BlockKind::large) return block.occupied_bytes - marked_bytes;
  MIDDEN_CHECK(marked_bytes == word_bytes && spaces.marks.test(range.begin),
               "an old large object has one mark");
  return 0;
}

}  // namespace

BumpRegion Spaces::open_young_block(std::size_t age) {
  const WorkerLock::Guard guard(worker_lock);
  const std::optional<Span> span = pool.acquire({BlockKind::small, Generation::young});
  if (!span) return {};
  table[span->first].age = static_cast<std::uint8_t>(age);
  young.push(table, span->first);
  const Range range = table.range_of(span->first);
  return {range.begin, range.end};
}

std::size_t Spaces::close_young_block(Address start, const BumpRegion& region) {
  const std::size_t bytes = region.cursor - start;
  table.at(start).occupied_bytes = bytes;
  return bytes;
}

std::size_t Spaces::keep_only(BlockId id, std::size_t live_bytes) {
  Block& block = table[id];
  MIDDEN_ASSERT(live_bytes <= block.occupied_bytes, "no more survives a block than was put in it");
  const std::size_t lost_bytes = block.occupied_bytes - live_bytes;
  if (live_bytes == 0) {
    pool.release(id);
    return lost_bytes;
  }
  if (lost_bytes != 0) poison_holes(id);
  block.occupied_bytes = live_bytes;
  block.retained = false;
  return lost_bytes;
}

void Spaces::offer_holes(BlockId id) {
  if (table[id].holes_held) return;
  if (table[id].kind == BlockKind::small) tenured_supply.offer(id);
  if (table[id].kind == BlockKind::non_moving) non_moving_supply.offer(id);
}

void Spaces::poison_holes(BlockId id) const {
  if (!platform::poisons) return;
  marks.for_each_gap(table.range_of(id),
                     [](Range hole) { platform::poison(hole.begin, hole.bytes()); });
}

std::size_t Spaces::destroy_unmarked(BlockId id) {
  if (!table[id].has_destructors) return 0;
  std::size_t destroyed = 0;
  destructible.for_each_set(table.range_of(id), [&](Address start) {
    if (marks.test(start)) return;
    destructible.clear(start);
    const Ref object = Ref::starting_at(start);
    object.type().destroy(object.pointer());
    ++destroyed;
  });
  return destroyed;
}

void Spaces::check_invariants(std::size_t awaiting_sweep_bytes) const {
  pool.check_invariants();
  std::size_t dead_bytes = 0;
  std::size_t occupied_bytes = 0;
  for (std::size_t index = 0; index != pool.frontier(); ++index) {
    dead_bytes += check_block(*this, block_at(index));
    occupied_bytes += table[block_at(index)].occupied_bytes;
  }
  MIDDEN_CHECK(dead_bytes == awaiting_sweep_bytes, "a swept block's marks cover just its objects");
  MIDDEN_CHECK(occupied_bytes == young_bytes + old_bytes + dead_bytes,
               "the blocks hold what the accounts say");

  std::size_t listed_bytes = 0;
  young.for_each(table, [&](BlockId id) {
    listed_bytes += table[id].occupied_bytes;
    MIDDEN_CHECK(table.generation_of(id) == Generation::young && listed_bytes <= young_bytes,
                 "only young spans are listed, once each");
  });
  MIDDEN_CHECK(listed_bytes == young_bytes, "every young span is listed");
  tenured.check_invariants();
  non_moving.check_invariants();
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
