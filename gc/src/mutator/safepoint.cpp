#include "mutator/safepoint.h"

#include "collect/collector.h"
#include "heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Only this mutator can end a pause's wait for it, so a request that it has seen still stands.
void stop_if_requested(MutatorState& mutator, std::uint32_t status) {
  if ((status & MutatorState::stop_requested) == 0) return;
  if (mutator.no_collection_depth != 0) return mutator.heap->probes.hit(Probe::safepoint_declined);
  mutator.heap->rendezvous.park(mutator);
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

  Collection kind = zeal.kind_at(point);
  // Zeal's cycles keep the nursery from ever filling, which is when a major is otherwise started.
  if (kind == Collection::minor && mutator.heap->allocator.major_is_due()) kind = Collection::major;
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
  stop_if_requested(mutator, mutator.status.get_exclusive());
  meet_zeal(mutator, 0);
}

void pass_allocation_safepoint(MutatorState& mutator, std::size_t bytes) {
  stop_if_requested(mutator, mutator.status.load(std::memory_order_relaxed));
  meet_zeal(mutator, bytes);
}

void pass_other_safepoint(MutatorState& mutator) { meet_zeal(mutator, 0); }

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
