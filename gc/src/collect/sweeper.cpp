#include "collect/sweeper.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

BlockList Sweeper::sweep_condemned(BlockList condemned) {
  BlockTable& table = spaces_.table;
  BlockList promoted;
  while (const std::optional<BlockId> id = condemned.pop(table)) {
    if (!sweep(*id)) continue;
    const bool large = table[*id].kind == BlockKind::large;
    ++log_.probes[large ? Probe::large_promoted : Probe::block_retained];
    log_.count_growth(table[*id].kind, table.span_bytes(*id));
    table.set_generation(*id, Generation::old);
    promoted.push(table, *id);
  }
  return promoted;
}

void Sweeper::sweep_old() {
  spaces_.pool.for_each_span([this](BlockId id) {
    if (spaces_.table.generation_of(id) != Generation::old) return;
    log_.probes[Probe::destructor_ran] += spaces_.destroy_unmarked(id);
    if (!sweep(id)) ++log_.probes[Probe::old_block_freed];
  });
}

// Says whether the span is still in use.
bool Sweeper::sweep(BlockId id) {
  Block& block = spaces_.table[id];
  const bool may_have_marks = block.retained || spaces_.table.generation_of(id) == Generation::old;
  const std::size_t live_bytes = may_have_marks ? marked_bytes(id) : 0;
  MIDDEN_ASSERT(block.evacuated_bytes + live_bytes <= block.occupied_bytes,
                "no more survives a block than was put in it");
  ++log_.stats.work.blocks;
  log_.stats.reclaimed_bytes += block.occupied_bytes - block.evacuated_bytes - live_bytes;

  if (live_bytes == 0) {
    if (block.kind == BlockKind::large) ++log_.probes[Probe::large_freed];
    spaces_.pool.release(id);
    return false;
  }
  if (live_bytes != block.occupied_bytes) spaces_.poison_holes(id);
  block.occupied_bytes = live_bytes;
  block.evacuated_bytes = 0;
  block.retained = false;
  return true;
}

std::size_t Sweeper::marked_bytes(BlockId id) const {
  const Block& block = spaces_.table[id];
  const Range range = spaces_.table.range_of(id);
  if (block.kind != BlockKind::large) return spaces_.marks.set_bytes(range);
  return spaces_.marks.test(range.begin) ? block.occupied_bytes : 0;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
