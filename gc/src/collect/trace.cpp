#include "collect/trace.h"

#include <algorithm>

#include "heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Shelving takes a few atomics, so it comes this many times in the work that a wake is worth.
constexpr std::size_t offers_per_wake = 64;

TraceRules rules_for(const HeapState& heap, Extent extent, YoungFate fate,
                     std::size_t survey_limit_bytes) {
  const Config& config = heap.config;
  const std::size_t offer_slots = config.helper_wake_slots / offers_per_wake + 1;
  return {.geometry = heap.spaces.geometry(),
          .extent = extent,
          .fate = fate,
          .large_object_bytes = config.large_object_bytes,
          .piece_elements = config.scan_chunk_elements,
          .offer_slots = offer_slots,
          .offer_tasks = std::min(offer_slots + 1, least_tasks_to_offer),
          .shortcut_below = static_cast<std::uint32_t>(std::min<std::size_t>(
              config.mark_stack_entries, SlotQueue::capacity - shortcut_slots)),
          .survey_limit_bytes = survey_limit_bytes};
}

// One job of the crew: the trace, from the leader's stack and the dirty blocks to its end.
class SharedTrace final : private WorkTaker {
 public:
  SharedTrace(const TraceRules& rules, TraceGround& ground)
      : rules_(rules), ground_(ground), exchange_(ground.scratch.shelves()) {}

  void work(Seat seat, SurvivorSpaces& survivors, CycleLog& log) {
    Tracer<Company::shared> tracer(rules_, ground_, *this, seat, survivors, log);
    if (seat != Seat::leader) exchange_.take_share();
    do {
      tracer.drain();
    } while (exchange_.restock(seat, ground_.scratch.desk(seat).stack, log.probes));
  }

 private:
  void offer(Seat seat, MarkStack& stack) override {
    if (stack.can_spare(rules_.offer_tasks) && exchange_.wants_work_from(seat)) {
      exchange_.shelve(seat, stack);
    }
  }

  const TraceRules& rules_;
  TraceGround& ground_;
  WorkExchange exchange_;
};

}  // namespace

// A major tenures every survivor, which leaves the young generation empty. A sample is not shared,
// so that it is the same in every run.
Trace::Trace(HeapState& heap, Extent extent, YoungFate fate, CycleLog& log,
             std::size_t survey_limit_bytes)
    : crew_(heap.crew),
      ground_{heap.spaces, heap.remembered, heap.scratch},
      desk_(heap.scratch.desk(Seat::leader)),
      log_(log),
      tenuring_age_(extent == Extent::all ? 1 : heap.config.tenuring_age),
      survivors_(heap.spaces, heap.spaces.tenured, tenuring_age_),
      alone_(rules_for(heap, extent, fate, survey_limit_bytes), ground_, *this, Seat::leader,
             survivors_, log),
      may_share_(survey_limit_bytes == SIZE_MAX) {
  if (crew_.seats() == 1 && fate != YoungFate::surveyed) alone_.begin_awaiting_keys();
}

// Sharing.

void Trace::offer(Seat /*seat*/, MarkStack& stack) {
  if (!may_share_) return;
  if (!crew_.is_worth_waking((alone_.slots_read() - slots_when_shared_) / patience_)) return;
  if (!stack.can_spare(alone_.rules().offer_tasks) && ground_.dirty_blocks.is_empty()) return;
  may_share_ = crew_.muster();
  if (!may_share_) return;

  const std::size_t slots_before = alone_.slots_read();
  share();
  slots_when_shared_ = alone_.slots_read();
  if (!crew_.is_worth_waking(slots_when_shared_ - slots_before)) patience_ *= 2;
}

void Trace::share() {
  was_shared_ = true;
  SharedTrace job(alone_.rules(), ground_);
  crew_.run(log_, [&](Seat seat, CycleLog& log) {
    if (seat == Seat::leader) return job.work(seat, survivors_, log);
    HoleAllocator tenured(ground_.spaces.tenured_supply, ground_.spaces.marks);
    SurvivorSpaces survivors(ground_.spaces, tenured, tenuring_age_);
    job.work(seat, survivors, log);
    survivors.close_all(log);
    tenured.hand_back();
  });
  for (Desk& desk : ground_.scratch.helpers_desks()) desk_.weak_cells.take_over(desk.weak_cells);
}

// Where a trace starts.

// Roots can be many, and scanning them is cheaper than spilling them.
void Trace::drain_if_crowded() {
  if (desk_.stack.is_half_full()) drain();
}

void Trace::trace_pin(Word word) {
  if (alone_.rules().fate == YoungFate::surveyed) return trace_root(word);
  alone_.trace_pin(word);
}

void Trace::trace_root(Word& word) {
  if (has_surveyed_enough()) return;
  alone_.trace_word(word);
  drain_if_crowded();
}

Ref Trace::trace_root(Ref object) {
  const Ref survivor = alone_.trace_object(object);
  drain_if_crowded();
  return survivor;
}

void Trace::trace_remembered(Credit credit) {
  if (credit == Credit::counted) drain();
  const std::uint64_t kept_by_roots = log_.stats.objects_survived;
  if (alone_.rules().fate == YoungFate::surveyed) {
    ground_.remembered.list_in(ground_.dirty_blocks);
  } else {
    ground_.remembered.move_to(ground_.dirty_blocks);
  }
  if (credit == Credit::ignored) return;
  drain();
  log_.probes[Probe::kept_by_remembered] += log_.stats.objects_survived - kept_by_roots;
}

void Trace::drain() {
  alone_.drain();
  while (was_shared_) {
    const std::optional<Ref> object = ground_.scratch.deferred_callbacks().take();
    if (!object) return;
    alone_.run_callback(*object);
    alone_.drain();
  }
}

// Where a trace ends.

void Trace::drain_ephemerons() {
  drain();
  may_share_ = false;
  alone_.begin_awaiting_keys();
  drain();
}

void Trace::abandon_survey() {
  while (weak_cells().take_weak() != nullptr) continue;
  while (weak_cells().take_ephemeron() != nullptr) continue;
}

void Trace::finish() {
  survivors_.close_all(log_);
  ground_.scratch.report_usage(log_);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
