// One cycle, from the first mutator stopped to the last one resumed.
//
// The mutator that asked for the cycle runs it. A minor concerns the young generation, and a major
// the whole heap; otherwise they are the same steps.
//
// 1. Park. The other mutators stop at a safepoint, or are already in native code (Rendezvous).
// 2. Publish. Their allocation buffers are closed, so that every block can be accounted (Pause).
// 3. Prepare. A minor that expects most young objects to live first marks a sample, or all of them
//    (Promoter). After a dense sample it relabels the young generation old, and skips to step 8.
//    Otherwise all young blocks are condemned. A major also clears the old generation's marks, and
//    the remembered set, since it will leave nothing young.
// 4. Trace, from the pins, the other roots and, in a minor, the remembered set (Tracer). Young
//    survivors are copied: to a young block until they are of age, and then to the old generation.
//    One that cannot move is marked where it stands, as all are if the cycle promotes in place.
// 5. Settle weak references, finalizers, ephemerons and IDs, in the promised order (WeakOrder).
// 6. Sweep. Condemned blocks are freed whole, or turn old if something stayed. A major runs
//    destructors, frees empty old blocks, and leaves holes in the rest (Sweeper).
// 7. Compact. A major may evacuate sparse blocks, and rewrite all references to them (Compactor).
// 8. Pace and reclaim. The next budgets are set, and spare free blocks go back to the OS (Pacer).
// 9. Resume.
//
// A cycle always finishes. The only memory that it asks for is blocks to copy into, and steps 4
// and 7 can each do without. If protection or verification is on, an Examiner follows the steps.

#include "collect/collector.h"

#include "collect/compactor.h"
#include "collect/pause.h"
#include "collect/promoter.h"
#include "collect/roots.h"
#include "collect/sweeper.h"
#include "collect/tracer.h"
#include "collect/weak_order.h"
#include "instruments/census.h"
#include "midden/observer.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

class Cycle {
 public:
  Cycle(const MutatorState& leader, CycleRequest request, PhaseClock& clock)
      : leader_(leader),
        heap_(*leader.heap),
        spaces_(heap_.spaces),
        examiner_(heap_.examiner),
        clock_(clock),
        request_(request),
        extent_(request.kind == Collection::minor ? Extent::young : Extent::all) {
    log_.stats.number = ++heap_.cycles;
    log_.stats.kind = request.kind;
    log_.stats.cause = request.cause;
    log_.stats.zeal_point = request.zeal_point;
  }

  CycleStats run() {
    const CycleStats& stats = log_.stats;
    if (heap_.inspector != nullptr)
      heap_.inspector->before_cycle(stats.number, stats.kind, stats.cause);

    clock_.enter(Phase::prepare);
    if (examiner_) examiner_->before_cycle(stats, leader_);
    report_census(heap_, is_major() ? Milestone::major_began : Milestone::minor_began);
    log_.stats.input_bytes = spaces_.young_bytes + (is_major() ? spaces_.old_bytes : 0);
    Promoter promoter(heap_, clock_, log_);
    log_.stats.promotion = promoter.choose(request_);
    if (stats.promotion == Promotion::untraced) {
      promoter.promote_untraced();
    } else {
      collect(promoter);
    }
    promoter.after_cycle();
    spaces_.young_bytes = is_major() ? 0 : stats.survived_bytes - stats.promoted_bytes;
    spaces_.old_bytes =
        is_major() ? stats.survived_bytes : spaces_.old_bytes + stats.promoted_bytes;
    report_census(heap_, Milestone::cycle_ended);
    if (examiner_) examiner_->after_cycle(stats);
    offer_holes();
    clock_.enter(Phase::backing_reclaim);
    pace();
    reclaim_backing();

    publish();
    if (heap_.inspector != nullptr) heap_.inspector->after_cycle(stats);
    return stats;
  }

 private:
  bool is_major() const { return extent_ == Extent::all; }

  void collect(Promoter& promoter) {
    const bool in_place = log_.stats.promotion == Promotion::traced;
    prepare();
    clock_.enter(is_major() || in_place ? Phase::trace : Phase::copy_rewrite);
    if (in_place && !is_major()) {
      settle(promoter.survey().adopt());
    } else {
      Tracer tracer(heap_.config, extent_, in_place ? YoungFate::marked : YoungFate::copied,
                    spaces_, heap_.remembered, heap_.mark_stack, log_);
      trace_from_roots(heap_, extent_, tracer, log_);
      settle(tracer);
    }
    clock_.enter(Phase::sweep);
    sweep();
    if (!is_major()) return;
    clock_.enter(Phase::copy_rewrite);
    if (heap_.config.compaction) compact();
    clock_.enter(Phase::sweep);
  }

  void prepare() {
    if (examiner_) examiner_->before_condemning(extent_);
    BlockTable& table = spaces_.table;
    condemned_ = std::exchange(spaces_.young, {});
    condemned_.for_each(table,
                        [&](BlockId id) { table.set_generation(id, Generation::condemned); });
    if (!is_major()) return;

    heap_.remembered.clear();
    spaces_.tenured.forget_holes();
    spaces_.non_moving.forget_holes();
    spaces_.pool.for_each_span([&](BlockId id) {
      spaces_.marks.clear(table.range_of(id));
      table[id].pinned = table[id].unmarked = false;
    });
  }

  void settle(Tracer& tracer) {
    clock_.enter(Phase::finalization);
    WeakOrder(extent_, spaces_.geometry(), tracer, log_).run(heap_.finalizers, heap_.ids);
    tracer.finish();
  }

  void sweep() {
    if (examiner_) examiner_->after_trace();
    Sweeper sweeper(spaces_, log_);
    if (is_major()) sweeper.sweep_old();
    promoted_ = sweeper.sweep_condemned(condemned_);
    if (examiner_) examiner_->after_sweep();
  }

  Compactor::Ambition ambition() const {
    if (log_.stats.kind != Collection::compacting) return Compactor::Ambition::clear_gain;
    return log_.stats.cause == Cause::zeal ? Compactor::Ambition::move_everything
                                           : Compactor::Ambition::any_gain;
  }

  void compact() {
    report_census(heap_, Milestone::compaction_began);
    Compactor compactor(heap_.config, spaces_, log_);
    if (!compactor.evacuate(ambition())) return;
    if (examiner_) examiner_->after_evacuation();

    for_each_root(heap_, Extent::all, [&](Word& word, RootKind /*kind*/, const char* /*name*/) {
      compactor.relocate(word);
    });
    const auto relocated = [&](Ref object) { return compactor.relocated(object); };
    log_.stats.work.entries += heap_.finalizers.follow(Extent::all, relocated, relocated);
    log_.stats.work.entries += heap_.ids.follow(Extent::all, relocated, log_.probes);
    compactor.finish();
  }

  // After compaction, which may take their blocks away.
  void offer_holes() {
    if (!is_major()) {
      while (const std::optional<BlockId> id = promoted_.pop(spaces_.table))
        spaces_.offer_holes(*id);
      return;
    }
    // The trace's last destination is offered like any other block, if it is still there.
    spaces_.tenured.forget_holes();
    spaces_.pool.for_each_span([this](BlockId id) { spaces_.offer_holes(id); });
  }

  void pace() {
    const std::size_t before = heap_.pacer.nursery_budget_bytes();
    const std::size_t room_blocks = spaces_.pool.room_blocks(Reserve::spare);
    heap_.pacer.after_cycle({.kind = log_.stats.kind,
                             .small_survivor_bytes = log_.small_survivor_bytes,
                             .old_growth_bytes = log_.old_growth_bytes,
                             .early_growth_bytes = log_.early_growth_bytes,
                             .old_bytes = spaces_.old_bytes,
                             .room_bytes = room_blocks * spaces_.table.block_bytes()});
    const std::size_t after = heap_.pacer.nursery_budget_bytes();
    if (after != before)
      ++log_.probes[after > before ? Probe::nursery_grew : Probe::nursery_shrank];
  }

  void reclaim_backing() {
    const std::size_t spare_bytes =
        policy::spare_backing(heap_.pacer.nursery_budget_bytes(), spaces_.pool.used_bytes());
    log_.stats.returned_bytes =
        spaces_.pool.trim(log_.stats.kind == Collection::compacting ? 0 : spare_bytes);
    if (log_.stats.returned_bytes != 0) ++log_.probes[Probe::memory_returned];
  }

  void publish() {
    CycleStats& stats = log_.stats;
    MIDDEN_ASSERT(stats.input_bytes ==
                      stats.survived_bytes + stats.reclaimed_bytes + stats.awaiting_sweep_bytes,
                  "a cycle conserves bytes");
    ++log_.probes[is_major() ? Probe::major : Probe::minor];
    if (stats.cause == Cause::nursery_full) ++log_.probes[Probe::nursery_full];
    if (stats.cause == Cause::old_growth) ++log_.probes[Probe::major_by_growth];
    if (stats.cause == Cause::external_bytes) ++log_.probes[Probe::external_bytes_trigger];
    if (!is_major() && stats.objects_copied != 0) ++log_.probes[Probe::copying_minor];
    log_.probes[Probe::object_compacted] += stats.objects_compacted;
    heap_.probes.add(log_.probes);
    if (is_major() && heap_.zeal) heap_.zeal->note_live_bytes(stats.survived_bytes);
    stats.work.blocks += spaces_.pool.take_search_count();
    stats.heap = heap_.allocator.stats();
  }

  const MutatorState& leader_;
  HeapState& heap_;
  Spaces& spaces_;
  std::optional<Examiner>& examiner_;
  PhaseClock& clock_;
  const CycleRequest request_;
  const Extent extent_;
  CycleLog log_;
  BlockList condemned_;
  BlockList promoted_;  // those of them that turned old
};

}  // namespace

std::optional<CycleStats> try_collect(MutatorState& leader, CycleRequest request,
                                      const std::function<void()>& before_resume) {
  HeapState& heap = *leader.heap;
  const platform::Nanoseconds cpu_before = platform::cpu_time();
  PhaseClock clock;
  CycleStats stats;
  {
    const Pause pause(leader, clock);
    if (!pause.began()) return std::nullopt;
    stats = Cycle(leader, request, clock).run();
    if (before_resume) before_resume();
  }
  stats.phases = clock.finish();
  stats.cpu_time = platform::cpu_time() - cpu_before;
  if (heap.trace) heap.trace->write(stats);
  if (heap.config.observer != nullptr) heap.config.observer->on_cycle(stats);
  return stats;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
