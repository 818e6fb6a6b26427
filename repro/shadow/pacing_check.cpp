#include "repro/shadow/pacing_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "repro/shadow/bounds.h"

namespace midden::repro {
namespace {

constexpr std::size_t nursery_per_survivor = 64;

std::size_t excess(std::size_t bytes, std::size_t over) { return bytes - std::min(bytes, over); }

}  // namespace

PacingCheck::PacingCheck(const HeapSettings& settings, std::size_t threads)
    : settings_(settings),
      threads_(threads),
      free_blocks_(capacity_blocks(settings)),
      room_bytes_(free_blocks_ * settings.block_bytes),
      nursery_budget_bytes_(within_room(settings.initial_nursery_bytes)) {
  restart_growth(0);
}

// A small young object pays for its whole block, if it is the first there.
void PacingCheck::on_birth(const Node& node, Collectable collectable) {
  const bool takes_blocks = node.large || node.young;
  const bool is_paid_for =
      node.young && !node.large &&
      !interval_.opened_blocks.insert((node.address - 1) / settings_.block_bytes).second;
  const std::size_t price = takes_blocks ? footprint_of(node.bytes) : node.bytes;
  const std::size_t bytes = is_paid_for ? 0 : price;
  spend(bytes, collectable);
  if (!node.young) interval_.born_old_bytes += bytes;
}

void PacingCheck::on_charge(std::size_t bytes, Collectable collectable) {
  spend(bytes, collectable);
  interval_.charged_bytes += bytes;
}

void PacingCheck::spend(std::size_t bytes, Collectable collectable) {
  interval_.may_overrun = interval_.may_overrun || collectable == Collectable::no;
  // Each thread may take the budget's last byte, and each other one may then charge before it
  // looks.
  const std::size_t slack = (2 * threads_ - 1) * interval_.biggest_spend_bytes;
  if (!interval_.may_overrun && interval_.spent_bytes > nursery_budget_bytes_ + slack) {
    violated("collection-overdue", "nursery",
             {fmt::format("{} bytes were allocated on a budget of {}", interval_.spent_bytes,
                          nursery_budget_bytes_)});
  }
  interval_.spent_bytes += bytes;
  interval_.biggest_spend_bytes = std::max(interval_.biggest_spend_bytes, bytes);
}

void PacingCheck::on_failure(const event::AllocationFailed& failure,
                             bool pages_were_refused) const {
  const std::size_t blocks = footprint_of(failure.bytes) / settings_.block_bytes;
  if (failure.collectable == Collectable::no || blocks > capacity_blocks(settings_)) return;
  if (!tried_everything_) {
    violated(
        "needless-oom", "gave up early",
        {fmt::format("{} bytes were refused before compaction had come to rest", failure.bytes)});
  }
  // Several free blocks need not lie together.
  const bool must_fit =
      blocks == 1 ? free_blocks_ != 0 : free_blocks_ == capacity_blocks(settings_);
  if (must_fit && !pages_were_refused) {
    violated(
        "needless-oom", "had room",
        {fmt::format("{} bytes were refused, with {} blocks free", failure.bytes, free_blocks_)});
  }
}

void PacingCheck::before_cycle(const CycleHeading& cycle) const {
  if (cycle.cause != CycleCause::pacing) return;
  if (interval_.spent_bytes < nursery_budget_bytes_) {
    violated("collection-too-soon", "",
             {fmt::format("only {} bytes were allocated, on a budget of {}", interval_.spent_bytes,
                          nursery_budget_bytes_)});
  }
  check_kind(cycle);
}

// The leader chose it before the world stopped, so perhaps before all that other threads did.
void PacingCheck::check_kind(const CycleHeading& cycle) const {
  const std::size_t now = growth_with(interval_.born_old_bytes, external_bytes_now());
  const std::size_t least =
      threads_ == 1 ? now : growth_with(0, excess(external_bytes_, interval_.refunded_bytes));
  const std::size_t most = threads_ == 1 ? now
                                         : growth_with(interval_.born_old_bytes,
                                                       external_bytes_ + interval_.charged_bytes);
  if (cycle.is_minor() && least >= growth_budget_bytes_) {
    violated("collection-overdue", "old growth",
             {fmt::format("the old generation has grown by {} bytes, and a major was due at {}",
                          least, growth_budget_bytes_)});
  }
  if (!cycle.is_minor() && most < growth_budget_bytes_) {
    violated("major-too-soon", "",
             {fmt::format(
                 "the old generation has grown by at most {} bytes, and no major was due before {}",
                 most, growth_budget_bytes_)});
  }
}

void PacingCheck::after_cycle(const FinishedCycle& cycle) {
  const CycleClaims& claims = cycle.heap.claims;
  external_bytes_ = external_bytes_now();
  require_equal("external_bytes", claims.external_bytes, external_bytes_);
  const std::size_t capacity = capacity_blocks(settings_);
  free_blocks_ = capacity - cycle.count.blocks;
  room_bytes_ = excess(capacity * settings_.block_bytes, claims.used_block_bytes);
  tried_everything_ = settings_.compaction == 0 ? !cycle.heading.is_minor()
                                                : cycle.heading.kind == CycleKind::compacting &&
                                                      claims.objects_compacted == 0;
  check_nursery_budget(cycle);
  nursery_budget_bytes_ = claims.nursery_budget_bytes;
  if (cycle.heading.is_minor()) {
    count_growth(cycle);
  } else {
    restart_growth(cycle.count.old_bytes + external_bytes_);
  }
  require_equal("old growth", claims.old_growth_bytes, growth_with(0, external_bytes_));
  require_equal("old growth's budget", claims.old_growth_budget_bytes, growth_budget_bytes_);
  interval_ = {};
}

// Each mutator that allocated has at least one block, and adds to the least budget.
void PacingCheck::check_nursery_budget(const FinishedCycle& cycle) const {
  const auto budget_for = [&](std::size_t mutators) {
    return within_room(
        std::min(std::max(nursery_per_survivor * cycle.count.small_young_survivor_bytes,
                          mutators * settings_.min_nursery_bytes),
                 settings_.max_nursery_bytes));
  };
  const std::size_t claimed = cycle.heap.claims.nursery_budget_bytes;
  const std::size_t mutators = std::clamp<std::size_t>(interval_.opened_blocks.size(), 1, threads_);
  require_at_most("over-budget", "nursery_budget_bytes", claimed, budget_for(mutators));
  const std::size_t least = budget_for(std::max<std::size_t>(cycle.heap.allocating_threads, 1));
  if (claimed >= least) return;
  violated("under-budget", "",
           {fmt::format("the nursery's budget is {}, and should be {}", claimed, least)});
}

void PacingCheck::count_growth(const FinishedCycle& cycle) {
  const Recount& count = cycle.count;
  const std::size_t small_block_bytes = count.small_blocks_promoted * settings_.block_bytes;
  const std::size_t late_bytes =
      cycle.heap.claims.treatment == Treatment::copied ? 0 : small_block_bytes;
  growth_bytes_ += interval_.born_old_bytes + count.promoted_bytes - count.promoted_in_place_bytes +
                   count.large_blocks_promoted * settings_.block_bytes + small_block_bytes -
                   late_bytes + std::exchange(late_growth_bytes_, late_bytes);
  least_external_bytes_ = std::min(least_external_bytes_, external_bytes_);
}

void PacingCheck::restart_growth(std::size_t live_bytes) {
  growth_bytes_ = late_growth_bytes_ = 0;
  least_external_bytes_ = external_bytes_;
  growth_budget_bytes_ = within_room(
      std::max(settings_.min_old_growth_bytes, live_bytes * settings_.old_growth_percent / 100));
}

std::size_t PacingCheck::external_bytes_now() const {
  return external_bytes_ + interval_.charged_bytes - interval_.refunded_bytes;
}

std::size_t PacingCheck::growth_with(std::size_t born_old_bytes, std::size_t external_bytes) const {
  return growth_bytes_ + born_old_bytes + excess(external_bytes, least_external_bytes_);
}

std::size_t PacingCheck::within_room(std::size_t wanted_bytes) const {
  return std::max(settings_.block_bytes, std::min(wanted_bytes, room_bytes_ / 2));
}

std::size_t PacingCheck::footprint_of(std::size_t bytes) const {
  return (bytes + settings_.block_bytes - 1) / settings_.block_bytes * settings_.block_bytes;
}

}  // namespace midden::repro
