#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

BumpRegion Spaces::open_young_block(std::size_t age) {
  const CrewLock::Guard guard(crew_lock);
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

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
