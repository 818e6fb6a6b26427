#include "collect/survey.h"

#include "collect/roots.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

Survey::Survey(HeapState& heap, CycleLog& log, std::size_t limit_bytes)
    : heap_(heap),
      log_(log),
      log_before_(log),
      is_sample_(limit_bytes != unlimited),
      trace_(heap, Extent::young, YoungFate::surveyed, log, limit_bytes) {
  trace_from_roots(heap, Extent::young, trace_, log);

  live_bytes_ = log.small_survivor_bytes;
  const BlockTable& table = heap.spaces.table;
  heap.spaces.young.for_each(table, [&](BlockId id) {
    const Block& block = table[id];
    if (!block.retained) return;
    if (block.kind == BlockKind::small) touched_bytes_ += block.occupied_bytes;
    if (block.kind == BlockKind::large) large_bytes_ += table.span_bytes(id);
  });
}

Survey::~Survey() {
  if (adopted_) return;
  trace_.abandon_survey();
  Spaces& spaces = heap_.spaces;
  spaces.young.for_each(spaces.table, [&](BlockId id) {
    if (std::exchange(spaces.table[id].retained, false))
      spaces.marks.clear(spaces.table.range_of(id));
  });

  const CycleWork work = log_.stats.work;
  log_ = log_before_;
  log_.stats.surveyed_bytes += live_bytes_;
  log_.stats.work.surveyed_slots += work.slots;
  log_.stats.work.blocks = work.blocks;
  heap_.scratch.report_usage(log_);
}

Trace& Survey::adopt() {
  MIDDEN_ASSERT(is_complete(), "only a complete survey tells what is dead");
  adopted_ = true;
  if (is_sample_) ++log_.probes[Probe::sample_adopted];
  heap_.remembered.clear();
  heap_.roots.promote_all();
  heap_.finalizers.promote_queued();
  trace_.adopt_survey();
  return trace_;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
