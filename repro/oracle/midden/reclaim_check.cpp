#include "repro/oracle/midden/reclaim_check.h"

#include <algorithm>
#include <utility>

#include "repro/oracle/midden/bounds.h"

namespace midden::repro {
namespace {

bool may_leave_work(const FinishedCycle& cycle) {
  const HeapSettings& settings = cycle.settings;
  return settings.lazy_sweep != 0 && cycle.heading.cause == CycleCause::pacing &&
         settings.protect_fromspace == 0 && settings.verify == 0;
}

// Only a compaction in prospect, or the pacer's need to know, is a reason to sweep inside the
// pause.
void check_sweep_was_put_off(const FinishedCycle& cycle) {
  const CycleStats& claims = cycle.heap.claims;
  const bool might_compact = cycle.settings.compaction != 0 &&
                             (cycle.count.thin_blocks != 0 || claims.blocks_evacuated != 0);
  const std::size_t unswept_bytes = cycle.count.blocks_before_or_after * cycle.settings.block_bytes;
  const std::size_t live_bytes = cycle.count.survived_bytes - cycle.count.revived_bytes;
  if (might_compact || cycle.heap.pacer.is_pressed(live_bytes, unswept_bytes)) return;
  require_at_most(Promise::cost, "swept-too-soon", "dead old bytes",
                  cycle.count.dead_old_small_bytes, claims.awaiting_sweep_bytes);
}

}  // namespace

void ReclaimCheck::after_cycle(const FinishedCycle& cycle) {
  collect_debt(cycle);
  const CycleStats& claims = cycle.heap.claims;
  const std::size_t block_bytes = cycle.settings.block_bytes;
  const std::size_t needed = cycle.count.blocks * block_bytes;
  const std::size_t dead_bytes = claims.reclaimed_bytes + claims.awaiting_sweep_bytes;
  require_at_most(Promise::memory, "sweep-skipped", "awaiting_sweep_bytes",
                  claims.awaiting_sweep_bytes,
                  may_leave_work(cycle) && !cycle.heading.is_minor() ? dead_bytes : 0);
  if (claims.awaiting_sweep_bytes == 0) {
    require_equal("used_block_bytes", claims.heap.used_block_bytes, needed);
  } else {
    require_at_most(Promise::accounts, "wrong-account", "blocks with live objects", needed,
                    claims.heap.used_block_bytes);
    require_at_most(Promise::accounts, "wrong-account", "used_block_bytes",
                    claims.heap.used_block_bytes, cycle.count.blocks_before_or_after * block_bytes);
  }
  require_at_most(Promise::accounts, "wrong-account", "used_block_bytes",
                  claims.heap.used_block_bytes, claims.heap.backed_bytes);

  const bool returns_all =
      cycle.heading.kind == CycleKind::compacting || cycle.heading.cause == CycleCause::idle;
  const std::size_t allowed = needed + (returns_all ? 0 : cycle.heap.pacer.spare_bytes(needed));
  if (may_leave_work(cycle)) {
    if (!cycle.heading.is_minor()) check_sweep_was_put_off(cycle);
    debt_ = {claims.awaiting_sweep_bytes, claims.heap.backed_bytes, allowed};
  } else {
    require_at_most(Promise::memory, "memory-not-returned", "backed_bytes",
                    claims.heap.backed_bytes, allowed);
  }
  // The quarantine gives pages back too.
  if (cycle.settings.protect_fromspace == 0) check_returns(cycle, allowed);
  backed_bytes_ = claims.heap.backed_bytes;
}

void ReclaimCheck::check_returns(const FinishedCycle& cycle, std::size_t allowed_bytes) const {
  const CycleStats& claims = cycle.heap.claims;
  require_at_most(Promise::accounts, "wrong-account", "bytes no longer backed",
                  backed_bytes_ - std::min(backed_bytes_, claims.heap.backed_bytes),
                  claims.returned_bytes);
  const bool returned_in_pause = claims.returned_bytes != claims.lazily_returned_bytes;
  if (!returned_in_pause || claims.heap.backed_bytes + cycle.settings.block_bytes > allowed_bytes)
    return;
  violated(Promise::cost, "memory-returned-too-soon", "",
           {fmt::format("{} bytes are still backed, and the next cycles will want {}",
                        claims.heap.backed_bytes, allowed_bytes)});
}

void ReclaimCheck::collect_debt(const FinishedCycle& cycle) {
  const CycleStats& claims = cycle.heap.claims;
  const Debt debt = std::exchange(debt_, std::nullopt).value_or(Debt{});
  require_equal("lazily_reclaimed_bytes", claims.lazily_reclaimed_bytes, debt.dead_bytes);
  // What was allocated in the meantime stays backed.
  const std::size_t in_use = cycle.count.blocks_before_or_after * cycle.settings.block_bytes;
  require_at_most(Promise::memory, "memory-not-returned", "backed_bytes before the lazy return",
                  debt.backed_bytes,
                  std::max(debt.allowed_backed_bytes, in_use) + claims.lazily_returned_bytes);
}

}  // namespace midden::repro
