#include "collect/pointer_updater.h"

#include "collect/prefetch_queue.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

constexpr std::uint32_t slots_in_flight = 16;

}  // namespace

Ref PointerUpdater::relocated(Ref object) const {
  if (geometry_.generation_at(object.address()) != Generation::condemned) return object;
  return object.header().is_forwarded() ? Ref(object.header().copy()) : object;
}

void PointerUpdater::relocate(Word& word) {
  ++log_.stats.work.slots;
  if (!geometry_.refers_into_heap(word)) return;
  const Ref before = referent_of(geometry_, word);
  const Ref after = relocated(before);
  if (after != before) word = geometry_.encoding.with_address(word, after.address());
}

void PointerUpdater::run_callback(Ref object) {
  for_each_traced_slot(geometry_, object, [this](Word& slot) { relocate(slot); });
}

// Trace callbacks are deferred to `defers_to`. If that is null, they run immediately.
void PointerUpdater::update_block(BlockId id, TraceScratch* defers_to) {
  if (spaces_.table[id].occupied_bytes == 0) return;
  ++log_.stats.work.blocks;
  // Few slots refer to a moved object, so the filter must be fast. Local copies of the geometry and
  // the counter can stay in registers.
  const HeapGeometry geometry = geometry_;
  std::uint64_t passed_over = 0;
  PrefetchQueue<Word*> stale;
  const auto visit = [&](Word& slot) MIDDEN_INLINE {
    if (geometry.refers_into_heap(slot) &&
        geometry.generation_at(referent_of(geometry, slot).address()) == Generation::condemned) {
      if (stale.size() == slots_in_flight) relocate(*stale.pop());
      stale.push(&slot, referent_of(geometry, slot));
    } else {
      ++passed_over;
    }
  };
  spaces_.for_each_object_in(id, [&](Ref object, std::size_t /*bytes*/) MIDDEN_INLINE {
    const Type& type = object.type();
    for_each_mapped_slot(object, visit);
    if (!type.is_irregular()) return;
    for_each_weak_slot(object, visit);
    if (type.trace == nullptr) return;
    if (defers_to == nullptr) return run_callback(object);
    defers_to->defer_callback(object);
  });
  while (stale.size() != 0) relocate(*stale.pop());
  log_.stats.work.slots += passed_over;
}

void PointerUpdater::update_heap(WorkerPool& workers, RangeClaims& ranges, TraceScratch& scratch) {
  if (!workers.is_worth_waking(log_.stats.objects_survived) || !workers.start_helpers()) {
    spaces_.pool.for_each_span([this](BlockId id) { update_block(id, nullptr); });
    return;
  }
  SpillSet& deferred = scratch.deferred_callbacks();
  ranges.reset(spaces_.pool.frontier());
  workers.run(log_, [&](WorkerId worker, CycleLog& log) {
    PointerUpdater own(spaces_, log);
    ranges.work_through(index_of(worker), workers.max_workers(), [&](std::size_t range) {
      if (worker != WorkerId::leader) ++log.probes[Probe::helper_rewrote];
      ranges.for_each_block(range, [&](BlockId part) {
        spaces_.table.for_each_span_starting_in(
            part, [&](BlockId id) { own.update_block(id, &scratch); });
      });
    });
  });
  while (const std::optional<Ref> object = deferred.take()) run_callback(*object);
  scratch.report_usage(log_);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
