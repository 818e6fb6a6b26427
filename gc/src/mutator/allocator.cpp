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

std::optional<Allocation> Allocator::allocate(MutatorState& mutator,
                                              const AllocationRequest& request) {
  const platform::Lock lock(mutex_);
  if (mutator.leads_pause) return allocate_swept(mutator, request);
  if (!assists_.have_work()) {
    const std::optional<Allocation> allocation = allocate_swept(mutator, request);
    if (const std::size_t blocks = allocation ? assists_.scavenger.blocks_to_prefault() : 0)
      assists_.timed([&] { assists_.scavenger.prefault(blocks); });
    return allocation;
  }

  assists_.timed([&] {
    assists_.pay_for(request.bytes);
    while (needs_unswept_holes(request)) assists_.sweeper.advance();
  });
  while (true) {
    const std::optional<Allocation> allocation = allocate_swept(mutator, request);
    if (allocation || assists_.sweeper.is_finished()) return allocation;
    assists_.timed([&] { assists_.sweeper.advance(); });
  }
}

void Allocator::lock_for_fork() {
  mutex_.lock();
  assists_.sweeper.await_counts();
}

// Returns whether a non-moving allocation should sweep further first. Otherwise it would take a
// fresh block while holes that it could use are still unswept.
bool Allocator::needs_unswept_holes(const AllocationRequest& request) const {
  return request.bytes <= config_.large_object_bytes &&
         request.type.mobility == Mobility::non_moving &&
         assists_.sweeper.has_non_moving_blocks() &&
         !spaces_.non_moving.fits_current_hole(request.bytes) &&
         spaces_.non_moving_supply.offered_bytes() == 0;
}

std::optional<Allocation> Allocator::allocate_swept(MutatorState& mutator,
                                                    const AllocationRequest& request) {
  const std::size_t backed_bytes = spaces_.pool.backed_bytes();
  std::optional<Allocation> allocation;
  if (request.bytes > config_.large_object_bytes) {
    allocation = allocate_large(request);
  } else if (request.type.mobility == Mobility::non_moving) {
    allocation = allocate_non_moving(request.bytes);
  } else {
    allocation = allocate_small(mutator, request.bytes);
  }
  if (!allocation) return std::nullopt;
  if (assists_.sweeper.is_finished())
    assists_.scavenger.make_up_for(policy::excess_of(spaces_.pool.backed_bytes(), backed_bytes));
  mutator.unstamped.begin(*allocation, request.type, request.length);
  if (request.type.mobility == Mobility::non_moving && mutator.constructor_depth == 0) {
    mutator.last_non_moving = allocation->start;
  }
  if (request.type.destroy != nullptr) {
    spaces_.destructible.set(allocation->start);
    spaces_.table.at(allocation->start).has_destructors = true;
  }
  return allocation;
}

void Allocator::charge_external(std::size_t bytes) {
  const platform::Lock lock(mutex_);
  pacer_.charge_external(bytes);
}

void Allocator::publish(MutatorState& mutator) {
  hand_over_batch(mutator);
  probes_.add(std::exchange(mutator.unpublished_probes, {}));
  const platform::Lock lock(mutex_);
  retire_tlab(mutator);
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

std::optional<Allocation> Allocator::allocate_small(MutatorState& mutator, std::size_t bytes) {
  const BumpRegion fresh = spaces_.open_young_block(0);
  if (!fresh.fits(bytes)) return std::nullopt;
  pacer_.charge_young(config_.block_bytes);
  retire_tlab(mutator);
  mutator.tlab = fresh;
  mutator.tlab_start = fresh.cursor;
  return Allocation{mutator.tlab.take(bytes), bytes};
}

std::optional<Allocation> Allocator::allocate_non_moving(std::size_t bytes) {
  const Address start = spaces_.non_moving.allocate(bytes);
  const HoleAllocator::Effort effort = spaces_.non_moving.take_effort();
  if (effort.holes_reused != 0) probes_.hit(Probe::hole_reused, effort.holes_reused);
  if (effort.holes_bypassed != 0) probes_.hit(Probe::hole_bypassed, effort.holes_bypassed);
  if (start == 0) return std::nullopt;
  probes_.hit(Probe::non_moving_allocated);
  pacer_.charge_old(bytes);
  spaces_.old_bytes += bytes;
  return Allocation{start, bytes};
}

// A large object starts young, so that a minor can free it. A non-moving one starts old, because
// only a major runs destructors.
std::optional<Allocation> Allocator::allocate_large(const AllocationRequest& request) {
  const BlockTable& table = spaces_.table;
  const bool young = request.type.mobility == Mobility::movable;
  const std::optional<Span> span =
      spaces_.pool.acquire({BlockKind::large, young ? Generation::young : Generation::old,
                            table.blocks_for(request.bytes)});
  if (!span) return std::nullopt;

  probes_.hit(Probe::large_allocated);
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
  return Allocation{start, std::min(request.bytes, span->stale_bytes)};
}

void Allocator::retire_tlab(MutatorState& mutator) {
  if (mutator.tlab_start == 0) return;
  const std::size_t bytes = spaces_.close_young_block(mutator.tlab_start, mutator.tlab);
  if (bytes == config_.block_bytes) probes_.hit(Probe::block_filled_exactly);
  spaces_.young_bytes += bytes;
  mutator.tlab = {};
  mutator.tlab_start = 0;
  mutator.fast_limit.store(0, std::memory_order_relaxed);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
