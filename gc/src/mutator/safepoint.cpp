#include "mutator/safepoint.h"

#include "collect/collector.h"
#include "heap_state.h"
#include "mutator/fork.h"
#include "mutator/thread_record.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Only this mutator can end a pause's wait for it, so a request that it has seen still stands.
void stop_if_requested(MutatorState& mutator, std::uint32_t status) {
  if ((status & MutatorState::stop_requested) == 0) return;
  if (mutator.no_collection_depth != 0) return mutator.heap->probes.hit(Probe::safepoint_declined);
  mutator.heap->rendezvous.park(mutator);
}

// A cycle takes long enough for a fork to ask in the meantime, so that comes last.
void serve_side_requests(MutatorState& mutator) {
  run_deferred_cycle(mutator);
  if ((mutator.status.glance() & MutatorState::fork_requested) != 0) hold_for_fork(mutator);
}

// Says whether a minor ran and promoted in place.
bool rehearse_promotion(MutatorState& mutator, const CycleRequest& point, Rehearsal rehearsal) {
  if (rehearsal == Rehearsal::none || mutator.heap->config.promotion == PromotionMode::copying) {
    return false;
  }
  const std::optional<CycleStats> minor =
      try_collect(mutator, {Collection::minor, point.cause, point.zeal_point, rehearsal});
  return minor && minor->promotion != Promotion::copying;
}

// Gives the guard that kept it from collecting, if one did.
std::optional<Probe> force_collection(MutatorState& mutator, Zeal& zeal, ZealPoint point) {
  if (mutator.constructor_depth != 0) return Probe::zeal_declined_in_constructor;
  if (mutator.no_collection_depth != 0) return Probe::zeal_declined_in_scope;

  const Collection kind = zeal.kind_at(point);
  const CycleRequest request{kind, Cause::zeal, static_cast<std::uint64_t>(point)};
  const bool promoted = kind == Collection::compacting &&
                        rehearse_promotion(mutator, request, zeal.rehearsal_at(point));
  // What was promoted in place would hide an unrooted pointer, so then the compaction must follow.
  while (!try_collect(mutator, request, [&] { zeal.served(point); })) {
    if (!promoted) return Probe::zeal_declined_in_other_pause;
  }
  if (promoted) mutator.heap->probes.hit(Probe::zeal_rehearsed_promotion);
  return std::nullopt;
}

// `bytes` is zero for a poll.
void meet_zeal(MutatorState& mutator, std::size_t bytes) {
  HeapState& heap = *mutator.heap;
  if (!heap.zeal) return;
  heap.probes.hit(bytes == 0 ? Probe::zeal_saw_poll : Probe::zeal_saw_allocation);
  const std::optional<ZealPoint> point = heap.zeal->arrive(bytes);
  if (!point) return;
  const Probe forced = bytes == 0 ? Probe::zeal_forced_at_poll : Probe::zeal_forced_at_allocation;
  heap.probes.hit(force_collection(mutator, *heap.zeal, *point).value_or(forced));
}

}  // namespace

void poll_slow(MutatorState& mutator) {
  MIDDEN_CHECK(mutator.is_running(), "native code does not poll");
  serve_requests(mutator);
  meet_zeal(mutator, 0);
}

void pass_allocation_safepoint(MutatorState& mutator, std::size_t bytes) {
  stop_if_requested(mutator, mutator.status.load(std::memory_order_relaxed));
  serve_side_requests(mutator);
  meet_zeal(mutator, bytes);
}

void pass_other_safepoint(MutatorState& mutator) {
  serve_side_requests(mutator);
  meet_zeal(mutator, 0);
}

void serve_requests(MutatorState& mutator) {
  require_attached(mutator);
  // The caller reports this mistake.
  if (!mutator.is_running()) return;
  stop_if_requested(mutator, mutator.status.glance());
  serve_side_requests(mutator);
}

void defer_cycle(MutatorState& mutator) {
  if (mutator.has_deferred_cycle()) return;
  mutator.status.fetch_or(MutatorState::cycle_deferred, std::memory_order_relaxed);
  mutator.buffer.limit = mutator.buffer.cursor;
  mutator.close_fast_path();
}

void run_deferred_cycle(MutatorState& mutator) {
  if (!mutator.has_deferred_cycle() || mutator.no_collection_depth != 0) return;
  mutator.status.fetch_and(~MutatorState::cycle_deferred, std::memory_order_relaxed);
  if (collect_if_due(mutator)) mutator.heap->probes.hit(Probe::deferred_cycle_ran);
}

bool collect_if_due(MutatorState& mutator) {
  while (const std::optional<CycleRequest> due = mutator.heap->allocator.due_cycle()) {
    if (try_collect(mutator, *due)) return true;
  }
  return false;
}

void require_attached(MutatorState& mutator) {
  MIDDEN_CHECK(adopt(mutator), "a running mutator is not used after its thread has ended");
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
