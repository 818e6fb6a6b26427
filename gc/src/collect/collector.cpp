// One cycle, from the first mutator stopped to the last one resumed.
//
// The mutator that asked for the cycle leads it, and wakes helpers for any step that turns out to
// be big (Crew). A minor concerns the young generation, and a major the whole heap; otherwise they
// are the same steps.
//
// 1. Park. The other mutators stop at a safepoint, or are already in native code (Rendezvous).
// 2. Publish. Their allocation buffers are closed, so that every block can be accounted, and the
//    slots in their barriers' batches join the remembered set (Pause). Whatever they have not done
//    of the last cycle's chores is done now.
// 3. Choose and prepare. A minor that may promote in place first marks a sample of the young
//    generation, or all of it (Promoter). After a dense sample, and within a budget, it relabels
//    all young blocks old, empties the remembered set, and skips to step 8. Otherwise they are all
//    condemned. A major also clears the old generation's marks, and the remembered set, since it
//    will leave nothing young.
// 4. Trace, from the pins, the other roots and, in a minor, the remembered set (Trace). Young
//    survivors are copied: to the old generation in a major or once they are of age, and otherwise
//    to a young block. One that cannot move is marked where it stands, as a major's old objects
//    are. So are all if the cycle promotes in place; a minor then adopts the marks of step 3.
// 5. Settle ephemerons, weak references, finalizers and IDs, in the promised order (WeakOrder).
// 6. Sweep. Condemned blocks are freed whole, or turn old if something stayed. A major runs
//    destructors and frees old large objects (Sweeper). It sweeps the other old blocks now, unless
//    allocation started it and nothing needs the result; then the mutators do (OldSweep).
// 7. Compact. A major that has swept may evacuate sparse blocks (Compactor), and redirect all
//    references to their objects (Rewriter).
// 8. Pace and reclaim. Swept blocks offer their holes, and the next budgets are set (Pacer). Spare
//    free blocks go back to the OS, now or as the mutators allocate. They will also fault in what
//    the next cycle is expected to copy into (Chores).
// 9. Resume. If this was a minor and a major was due, that comes first, from step 3.
//
// These steps are not the nine timed phases of midden/stats.h, among which a cycle goes to and fro.
//
// A cycle always finishes. All that it asks for is threads, and blocks to copy into, and it can
// do without both. If protection or verification is on, an Examiner follows the steps.
// In the checked flavour, the side tables check their invariants before and after.

#include "collect/collector.h"

#include "collect/compactor.h"
#include "collect/pause.h"
#include "collect/promoter.h"
#include "collect/rewriter.h"
#include "collect/roots.h"
#include "collect/sweeper.h"
#include "collect/trace.h"
#include "collect/weak_order.h"
#include "instruments/census.h"
#include "midden/internal/cancellation.h"
#include "midden/observer.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

class Cycle {
 public:
  Cycle(const MutatorState& leader, const Pause& pause, CycleRequest request, PhaseClock& clock)
      : leader_(leader),
        pause_(pause),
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

    finish_last_cycle();
    clock_.enter(Phase::prepare);
    if (examiner_) examiner_->before_cycle(stats, leader_);
    check_invariants();
    report_census(heap_, is_major() ? Milestone::major_began : Milestone::minor_began);
    log_.stats.input_bytes = spaces_.young_bytes + (is_major() ? spaces_.old_bytes : 0);
    const std::size_t allocated_bytes = object_bytes() - heap_.object_bytes;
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
    pace(allocated_bytes);
    reclaim_backing();
    forecast_copy();

    check_invariants();
    publish();
    if (heap_.inspector != nullptr) heap_.inspector->after_cycle(stats);
    return stats;
  }

 private:
  bool is_major() const { return extent_ == Extent::all; }

  // The instruments must see all that a cycle frees inside its pause.
  bool may_leave_chores() const {
    return heap_.config.lazy_sweep && is_paced(request_.cause) && !examiner_;
  }

  void check_invariants() {
    if (flavour != Flavour::checked) return;
    spaces_.check_invariants(log_.stats.awaiting_sweep_bytes);
    heap_.old_sweep.check_invariants();
    heap_.remembered.check_invariants(spaces_.pool.frontier());
    heap_.finalizers.check_invariants();
    heap_.ids.check_invariants();
  }

  void finish_last_cycle() {
    Chores& chores = heap_.allocator.chores();
    if (chores.are_left()) {
      clock_.enter(Phase::sweep);
      heap_.allocator.finish_sweep();
      clock_.enter(Phase::backing_reclaim);
      chores.return_memory();
    }
    const Chores::Done done = chores.take_done();
    MIDDEN_ASSERT(done.reclaimed_bytes == heap_.awaiting_sweep_bytes,
                  "a lazy sweep finds what its cycle left for it");
    log_.stats.lazily_reclaimed_bytes = done.reclaimed_bytes;
    log_.stats.returned_bytes = log_.stats.lazily_returned_bytes = done.returned_bytes;
    log_.stats.cpu_time = done.cpu_time;
  }

  void collect(Promoter& promoter) {
    const bool in_place = log_.stats.promotion == Promotion::traced;
    prepare();
    clock_.enter(is_major() || in_place ? Phase::trace : Phase::copy_rewrite);
    if (in_place && !is_major()) {
      settle(promoter.survey().adopt());
    } else {
      Trace trace(heap_, extent_, in_place ? YoungFate::marked : YoungFate::copied, log_);
      trace_from_roots(heap_, extent_, trace, log_);
      settle(trace);
    }
    clock_.enter(Phase::sweep);
    sweep();
    if (!is_major() || !heap_.old_sweep.is_finished()) return;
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

  void settle(Trace& trace) {
    clock_.enter(Phase::finalization);
    WeakOrder(extent_, spaces_.geometry(), trace, log_).run(heap_.finalizers, heap_.ids);
    trace.finish();
    if (!is_major()) return;
    heap_.finalizers.shrink();
    heap_.ids.shrink();
  }

  void sweep() {
    if (examiner_) examiner_->after_trace();
    Sweeper sweeper(spaces_, heap_.old_sweep, log_);
    if (is_major()) sweeper.begin_old();
    promoted_ = sweeper.sweep_condemned(condemned_);
    if (is_major())
      needs_sweep_now() ? sweeper.finish_old(heap_.crew) : sweeper.leave_old_for_later();
    if (examiner_) examiner_->after_sweep();
  }

  // Compaction and a pacer that is short of room both go by what the sweep finds.
  bool needs_sweep_now() {
    return !may_leave_chores() || heap_.pacer.is_cramped(live_bytes(), room_bytes()) ||
           (heap_.config.compaction &&
            Compactor(heap_.config, spaces_, log_).may_gain_clearly(ambition()));
  }

  // Of a major.
  std::size_t live_bytes() const { return log_.stats.survived_bytes - log_.revived_bytes; }
  std::size_t object_bytes() const { return spaces_.young_bytes + spaces_.old_bytes; }

  std::size_t room_bytes() const {
    return spaces_.pool.room_blocks(Reserve::spare) * spaces_.table.block_bytes();
  }

  Compactor::Ambition ambition() const {
    if (log_.stats.kind != Collection::compacting) {
      return heap_.pacer.is_bloated(live_bytes(), spaces_.pool.used_bytes())
                 ? Compactor::Ambition::shed_bloat
                 : Compactor::Ambition::clear_gain;
    }
    return log_.stats.cause == Cause::zeal ? Compactor::Ambition::move_everything
                                           : Compactor::Ambition::any_gain;
  }

  void compact() {
    report_census(heap_, Milestone::compaction_began);
    Compactor compactor(heap_.config, spaces_, log_);
    if (!compactor.evacuate(ambition())) return;
    if (examiner_) examiner_->after_evacuation();

    Rewriter rewriter(spaces_, log_);
    for_each_root(heap_, Extent::all, [&](Word& word, RootKind /*kind*/, const char* /*name*/) {
      rewriter.relocate(word);
    });
    const auto relocated = [&](Ref object) { return rewriter.relocated(object); };
    log_.stats.work.entries += heap_.finalizers.follow(Extent::all, relocated, relocated);
    log_.stats.work.entries += heap_.ids.follow(Extent::all, relocated, log_.probes);
    rewriter.rewrite_heap(heap_.crew, heap_.rewritten_ranges, heap_.scratch);
    compactor.finish();
  }

  // After compaction, which may take their blocks away. A lazy sweep offers its own.
  void offer_holes() {
    // The trace's last destinations are offered like any other blocks, if they are still there.
    if (is_major()) spaces_.tenured.forget_holes();
    if (is_major() && heap_.old_sweep.is_finished()) {
      spaces_.pool.for_each_span([this](BlockId id) { spaces_.offer_holes(id); });
      return;
    }
    while (const std::optional<BlockId> id = promoted_.pop(spaces_.table)) spaces_.offer_holes(*id);
  }

  void pace(std::size_t allocated_bytes) {
    heap_.object_bytes = object_bytes();
    const std::size_t before = heap_.pacer.nursery_budget_bytes();
    heap_.pacer.after_cycle(
        {.kind = log_.stats.kind,
         .promotion = log_.stats.promotion,
         .allocated_bytes = allocated_bytes,
         .small_survivor_bytes = log_.small_survivor_bytes,
         .revived_bytes = log_.revived_bytes,
         .old_growth_bytes = log_.old_growth_bytes,
         .early_growth_bytes = log_.early_growth_bytes,
         .old_bytes = spaces_.old_bytes,
         .used_bytes = spaces_.pool.used_bytes() - log_.stats.awaiting_sweep_bytes,
         .room_bytes = room_bytes(),
         .allocating_mutators = pause_.allocating_mutators()});
    if (is_major() && !is_paced(request_.cause)) heap_.allocator.note_full_major();
    const std::size_t after = heap_.pacer.nursery_budget_bytes();
    if (after != before)
      ++log_.probes[after > before ? Probe::nursery_grew : Probe::nursery_shrank];
  }

  void reclaim_backing() {
    if (may_leave_chores()) return heap_.allocator.chores().leave();
    const bool keeps_none =
        request_.kind == Collection::compacting || request_.cause == Cause::idle;
    const std::size_t spare_bytes =
        keeps_none ? 0 : heap_.pacer.spare_bytes(spaces_.pool.used_bytes());
    const std::size_t returned_bytes = spaces_.pool.trim(spare_bytes);
    log_.stats.returned_bytes += returned_bytes;
    if (returned_bytes != 0) ++log_.probes[Probe::memory_returned];
  }

  // Not under the instruments, whose quarantine holds blocks that are neither backed nor free.
  void forecast_copy() {
    if (!heap_.config.lazy_sweep || examiner_) return;
    heap_.allocator.chores().expect_copy(
        policy::expected_copy(log_.stats.copied_bytes, spaces_.young_bytes, spaces_.old_bytes,
                              heap_.pacer.nursery_budget_bytes()));
  }

  void publish() {
    CycleStats& stats = log_.stats;
    MIDDEN_ASSERT(stats.input_bytes ==
                      stats.survived_bytes + stats.reclaimed_bytes + stats.awaiting_sweep_bytes,
                  "a cycle conserves bytes");
    heap_.awaiting_sweep_bytes = stats.awaiting_sweep_bytes;
    const Crew::Usage crew = heap_.crew.take_usage();
    stats.helpers = crew.helpers;
    stats.cpu_time += crew.cpu_time;
    ++log_.probes[is_major() ? Probe::major : Probe::minor];
    if (stats.cause == Cause::nursery_full) ++log_.probes[Probe::nursery_full];
    if (stats.cause == Cause::old_growth) ++log_.probes[Probe::major_by_growth];
    if (stats.cause == Cause::turnover) ++log_.probes[Probe::major_by_turnover];
    if (stats.cause == Cause::idle) ++log_.probes[Probe::idle_collected];
    if (stats.cause == Cause::external_bytes) ++log_.probes[Probe::external_bytes_trigger];
    if (!is_major() && stats.objects_copied != 0) ++log_.probes[Probe::copying_minor];
    log_.probes[Probe::object_compacted] += stats.objects_compacted;
    heap_.probes.add(log_.probes);
    if (is_major() && heap_.zeal) heap_.zeal->note_live_bytes(stats.survived_bytes);
    stats.work.blocks += spaces_.pool.take_search_count();
    stats.heap = heap_.allocator.stats();
  }

  const MutatorState& leader_;
  const Pause& pause_;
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

void announce(HeapState& heap, const CycleStats& stats) {
  if (heap.trace) heap.trace->write(stats);
  if (heap.config.observer != nullptr) heap.config.observer->on_cycle(stats);
}

}  // namespace

std::optional<CycleStats> try_collect(MutatorState& leader, CycleRequest request,
                                      const std::function<void()>& before_resume) {
  // The trace, the observer and the embedder's callbacks may all reach cancellation points.
  const platform::NoCancellationScope no_cancellation;
  HeapState& heap = *leader.heap;
  PhaseClock clock;
  CycleStats stats;
  std::optional<CycleStats> major;
  {
    const Pause pause(leader, clock);
    if (!pause.began()) return std::nullopt;
    if (std::exchange(heap.remembered_set_is_suspect, false)) {
      heap.remembered.rebuild_dirty_list(heap.spaces.pool.frontier());
      if (request.kind == Collection::minor) request.kind = Collection::major;
    }
    // Minors that are asked for may keep the nursery from ever filling, which is when the pacer
    // otherwise has its say.
    const std::optional<CycleRequest> due =
        request.kind == Collection::minor ? heap.pacer.due_major() : std::nullopt;
    stats = Cycle(leader, pause, request, clock).run();
    if (due) {
      clock.charge(stats);
      heap.probes.hit(Probe::major_after_minor);
      major = Cycle(leader, pause, *due, clock).run();
    }
    if (before_resume) before_resume();
  }
  clock.charge(major ? *major : stats);
  announce(heap, stats);
  if (major) announce(heap, *major);
  return stats;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
