#include "repro/oracle/midden/pacing_check.h"

#include <algorithm>

namespace midden::repro {

PacingCheck::PacingCheck(const HeapSettings& settings, std::size_t threads)
    : settings_(settings),
      threads_(threads),
      free_blocks_(capacity_blocks(settings)),
      nursery_budget_bytes_(settings.initial_nursery_bytes) {}

// The first small young object in a block is charged for the whole block, and later ones for
// nothing.
void PacingCheck::on_birth(const PlacedNode& node, Collectable collectable) {
  const bool takes_blocks = node.large || node.young;
  const bool is_paid_for =
      node.young && !node.large &&
      !interval_.opened_blocks.insert((node.address() - 1) / settings_.block_bytes).second;
  const std::size_t price =
      takes_blocks ? blocks_for(node.bytes, settings_) * settings_.block_bytes : node.bytes;
  const std::size_t bytes = is_paid_for ? 0 : price;
  spend(bytes, collectable);
  interval_.object_bytes += node.bytes;
  (node.young ? young_bytes_ : old_bytes_) += bytes;
}

void PacingCheck::on(const event::Charged& charge) {
  spend(charge.bytes, charge.collectable);
  charged_bytes_ += charge.bytes;
}

void PacingCheck::spend(std::size_t bytes, Collectable collectable) {
  interval_.may_overrun = interval_.may_overrun || collectable == Collectable::no;
  if (!interval_.may_overrun) check_budget("nursery");
  interval_.spent_bytes += bytes;
  interval_.biggest_spend_bytes = std::max(interval_.biggest_spend_bytes, bytes);
}

// With several threads, another one may still be in the no-collection scope that overran the
// budget.
void PacingCheck::on(const event::Polled& /*poll*/) const {
  if (threads_ == 1) check_budget("after a scope");
}

void PacingCheck::check_budget(std::string_view circumstances) const {
  // Each thread may overshoot with the allocation that takes the budget's last byte. Each of the
  // others may then be charged once more before it sees that the budget is spent.
  const std::size_t slack = (2 * threads_ - 1) * interval_.biggest_spend_bytes;
  violated_if(interval_.spent_bytes > nursery_budget_bytes_ + slack, Promise::pacing,
              "collection-overdue", circumstances, "{} bytes were allocated on a budget of {}",
              interval_.spent_bytes, nursery_budget_bytes_);
}

void PacingCheck::on_failure(const event::AllocationFailed& failure,
                             bool pages_were_refused) const {
  const std::size_t blocks = blocks_for(failure.bytes, settings_);
  if (failure.collectable == Collectable::no || blocks > capacity_blocks(settings_)) return;
  violated_if(!tried_everything_, Promise::memory, "needless-oom", "gave up early",
              "{} bytes were refused before compaction had come to rest", failure.bytes);
  // Free blocks need not be adjacent, so a request for several must fit only in an empty heap.
  const bool must_fit =
      blocks == 1 ? free_blocks_ != 0 : free_blocks_ == capacity_blocks(settings_);
  violated_if(must_fit && !pages_were_refused, Promise::memory, "needless-oom", "had room",
              "{} bytes were refused, with {} blocks free", failure.bytes, free_blocks_);
}

void PacingCheck::after_cycle(const FinishedCycle& cycle) {
  const CycleStats& claims = cycle.claims;
  require_equal("external_bytes", claims.heap.external_bytes, charged_bytes_ - refunded_bytes_);
  check_pacer_inputs(cycle);
  require_at_most(Promise::pacing, "over-budget", "nursery_budget_bytes",
                  claims.heap.nursery_budget_bytes,
                  std::max(settings_.initial_nursery_bytes, settings_.max_nursery_bytes));

  free_blocks_ = capacity_blocks(settings_) - cycle.count.blocks;
  tried_everything_ = settings_.compaction == 0 ? !cycle.heading.is_minor()
                                                : cycle.heading.kind == CycleKind::compacting &&
                                                      claims.objects_compacted == 0;
  nursery_budget_bytes_ = claims.heap.nursery_budget_bytes;
  owes_major_ = cycle.heading.is_minor() && cycle.heading.major_is_due;
  interval_ = {};
}

void PacingCheck::before_resume() const {
  violated_if(owes_major_, Promise::pacing, "collection-overdue", "major",
              "the pacer said that a major was due, and the pause ran only a minor");
}

void PacingCheck::check_pacer_inputs(const FinishedCycle& cycle) const {
  const PacerSnapshot& pacer = cycle.heap.pacer;
  const CycleStats& claims = cycle.claims;
  const Recount& count = cycle.count;
  const std::size_t block_bytes = settings_.block_bytes;
  const std::size_t capacity_bytes = capacity_blocks(settings_) * block_bytes;
  require_equal("the pacer's young allocation", pacer.charged_young_bytes, young_bytes_);
  require_equal("the pacer's old allocation", pacer.charged_old_bytes, old_bytes_);
  require_equal("the pacer's external bytes", pacer.charged_external_bytes, charged_bytes_);
  require_equal("the pacer's allocation", pacer.allocated_bytes, interval_.object_bytes);
  require_equal("the pacer's survivors", pacer.small_survivor_bytes,
                count.small_young_survivor_bytes - count.small_young_revived_bytes);
  require_equal("the pacer's revived bytes", pacer.revived_bytes, count.revived_bytes);
  require_equal("the pacer's old bytes", pacer.old_bytes, count.old_bytes);
  require_equal("the pacer's used bytes", pacer.used_bytes,
                claims.heap.used_block_bytes - claims.awaiting_sweep_bytes);
  require_equal("the pacer's room", pacer.room_bytes,
                capacity_bytes - std::min(capacity_bytes, claims.heap.used_block_bytes));
  require_equal("the pacer's IDs and finalizers", pacer.table_entries, count.ids_and_finalizers);
  // Each mutator that allocated has opened at least one block. A major that follows a minor in one
  // pause reuses that minor's count of mutators.
  require_at_most("allocating mutators", pacer.allocating_mutators,
                  owes_major_ ? threads_ : std::min(interval_.opened_blocks.size(), threads_));
  require_at_most("threads with a block", cycle.heap.allocating_threads, pacer.allocating_mutators);
  if (!cycle.heading.is_minor()) return;

  // A block that is promoted in place counts in full, however little of it is live.
  const std::size_t small_block_bytes = count.small_blocks_promoted * block_bytes;
  const std::size_t early_bytes = claims.promotion == Promotion::copying ? 0 : small_block_bytes;
  require_equal("growth by promotion in place", pacer.early_growth_bytes, early_bytes);
  require_equal("old growth", pacer.old_growth_bytes,
                count.promoted_bytes - count.promoted_in_place_bytes +
                    count.large_blocks_promoted * block_bytes + small_block_bytes - early_bytes);
}

}  // namespace midden::repro
