#include "mutator/allocator.h"

#include <algorithm>
#include <utility>

#include "mutator/barrier.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

std::optional<CycleRequest> Allocator::due_cycle() {
  const platform::Lock lock(mutex_);
  if (failed_in_scope_) {
    return CycleRequest{config_.compaction ? Collection::compacting : Collection::major,
                        Cause::heap_limit};
  }
  return pacer_.due_cycle();
}

std::optional<Claim> Allocator::claim(MutatorState& mutator, const AllocationRequest& request) {
  const platform::Lock lock(mutex_);
  if (mutator.leads_pause) return claim_swept(mutator, request);
  if (!chores_.are_left()) {
    const std::optional<Claim> claim = claim_swept(mutator, request);
    if (claim) chores_.prefault_to_space();
    return claim;
  }

  chores_.timed([&] {
    chores_.pay_for(request.bytes);
    while (needs_unswept_holes(request)) chores_.advance_sweep();
  });
  while (true) {
    const std::optional<Claim> claim = claim_swept(mutator, request);
    if (claim || !chores_.is_sweep_left()) return claim;
    chores_.timed([&] { chores_.advance_sweep(); });
  }
}

void Allocator::finish_sweep() {
  if (!chores_.is_sweep_left()) return;
  probes_.hit(Probe::pause_began_mid_sweep);
  const platform::Lock lock(mutex_);
  while (chores_.is_sweep_left()) chores_.advance_sweep();
}

void Allocator::lock_for_fork() {
  mutex_.lock();
  chores_.await_counts();
}

// Or it would take a fresh block while the holes that it should fill lie unswept.
bool Allocator::needs_unswept_holes(const AllocationRequest& request) const {
  return request.bytes <= config_.large_object_bytes &&
         request.type.mobility == Mobility::non_moving && chores_.are_non_moving_blocks_unswept() &&
         !spaces_.non_moving.fits_current_hole(request.bytes) &&
         spaces_.non_moving_supply.offered_bytes() == 0;
}

std::optional<Claim> Allocator::claim_swept(MutatorState& mutator,
                                            const AllocationRequest& request) {
  std::optional<Claim> claim;
  if (request.bytes > config_.large_object_bytes) {
    claim = claim_large(request);
  } else if (request.type.mobility == Mobility::non_moving) {
    claim = claim_non_moving(request.bytes);
  } else {
    claim = claim_small(mutator, request.bytes);
  }
  if (!claim) return std::nullopt;
  mutator.unstamped.begin(*claim, request.type, request.length);
  if (request.type.mobility == Mobility::non_moving && mutator.constructor_depth == 0) {
    mutator.last_non_moving = claim->start;
  }
  if (request.type.destroy != nullptr) {
    spaces_.destructible.set(claim->start);
    spaces_.table.at(claim->start).has_destructors = true;
  }
  return claim;
}

void Allocator::charge_external(std::size_t bytes) {
  const platform::Lock lock(mutex_);
  pacer_.charge_external(bytes);
}

void Allocator::publish(MutatorState& mutator) {
  hand_over_batch(mutator);
  probes_.add(std::exchange(mutator.unpublished_probes, {}));
  const platform::Lock lock(mutex_);
  retire_buffer(mutator);
}

IdleMoment Allocator::idle_moment(std::uint64_t roots) const {
  return {.footprint_bytes = spaces_.pool.backed_bytes() + pacer_.external_bytes(),
          .allocated_bytes = pacer_.ever_allocated_bytes(),
          .roots = roots,
          .time = platform::now()};
}

std::pair<std::optional<Collection>, IdleMoment> Allocator::plan_idle_cycle(std::uint64_t roots) {
  const platform::Lock lock(mutex_);
  const IdleMoment now = idle_moment(roots);
  return {idle_policy_.choose(now), now};
}

void Allocator::after_idle_cycle(Collection kind, const IdleMoment& before, std::uint64_t roots) {
  const platform::Lock lock(mutex_);
  idle_policy_.after_cycle(kind, before, idle_moment(roots));
}

HeapStats Allocator::stats() {
  const platform::Lock lock(mutex_);
  return {.minors = probes_.count(Probe::minor),
          .majors = probes_.count(Probe::major),
          .young_bytes = spaces_.young_bytes,
          .old_bytes = spaces_.old_bytes,
          .external_bytes = pacer_.external_bytes(),
          .used_block_bytes = spaces_.pool.used_bytes(),
          .backed_bytes = spaces_.pool.backed_bytes(),
          .nursery_budget_bytes = pacer_.nursery_budget_bytes()};
}

std::optional<Claim> Allocator::claim_small(MutatorState& mutator, std::size_t bytes) {
  const BumpRegion fresh = spaces_.open_young_block(0);
  if (!fresh.fits(bytes)) return std::nullopt;
  pacer_.charge_young(config_.block_bytes);
  retire_buffer(mutator);
  mutator.buffer = fresh;
  mutator.buffer_start = fresh.cursor;
  return Claim{mutator.buffer.take(bytes), bytes};
}

std::optional<Claim> Allocator::claim_non_moving(std::size_t bytes) {
  const Address start = spaces_.non_moving.allocate(bytes);
  const HoleAllocator::Effort effort = spaces_.non_moving.take_effort();
  if (effort.holes_reused != 0) probes_.hit(Probe::hole_reused, effort.holes_reused);
  if (effort.holes_bypassed != 0) probes_.hit(Probe::hole_bypassed, effort.holes_bypassed);
  if (start == 0) return std::nullopt;
  probes_.hit(Probe::non_moving_allocated);
  pacer_.charge_old(bytes);
  spaces_.old_bytes += bytes;
  return Claim{start, bytes};
}

// Born young, so that a minor can free it, unless it is non-moving: only a major runs destructors.
std::optional<Claim> Allocator::claim_large(const AllocationRequest& request) {
  const BlockTable& table = spaces_.table;
  const bool young = request.type.mobility == Mobility::movable;
  const std::size_t backed_bytes = spaces_.pool.backed_bytes();
  const std::optional<Span> span =
      spaces_.pool.acquire({BlockKind::large, young ? Generation::young : Generation::old,
                            table.blocks_for(request.bytes)});
  if (!span) return std::nullopt;

  probes_.hit(Probe::large_allocated);
  chores_.make_up_for(policy::excess_of(spaces_.pool.backed_bytes(), backed_bytes));
  const Address start = table.start_of(span->first);
  platform::unpoison(start, request.bytes);
  table[span->first].occupied_bytes = request.bytes;
  if (young) {
    spaces_.young.push(table, span->first);
    spaces_.young_bytes += request.bytes;
    pacer_.charge_young(table.span_bytes(span->first));
  } else {
    spaces_.marks.set(start);
    spaces_.old_bytes += request.bytes;
    pacer_.charge_old(table.span_bytes(span->first));
  }
  return Claim{start, std::min(request.bytes, span->stale_bytes)};
}

void Allocator::retire_buffer(MutatorState& mutator) {
  if (mutator.buffer_start == 0) return;
  const std::size_t bytes = spaces_.close_young_block(mutator.buffer_start, mutator.buffer);
  if (bytes == config_.block_bytes) probes_.hit(Probe::block_filled_exactly);
  spaces_.young_bytes += bytes;
  mutator.buffer = {};
  mutator.buffer_start = 0;
  mutator.fast_limit.store(0, std::memory_order_relaxed);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
