#include "repro/shadow/pacing_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "repro/shadow/violation.h"

namespace midden::repro {

PacingCheck::PacingCheck(const HeapSettings& settings, std::size_t threads)
    : settings_(settings),
      threads_(threads),
      budget_bytes_(settings.initial_nursery_bytes),
      free_blocks_(capacity_blocks(settings)) {
  restart_old_growth(0);
}

void PacingCheck::on_birth(const Node& node, Collectable collectable) {
  spend(node.bytes, collectable);
  if (node.young) return;
  born_old_bytes_ += node.bytes;
  most_growth_bytes_ += node.large ? footprint_of(node.bytes) : node.bytes;
}

void PacingCheck::on_charge(std::size_t bytes, Collectable collectable) {
  spend(bytes, collectable);
  external_bytes_ += bytes;
  most_growth_bytes_ += bytes;
}

void PacingCheck::spend(std::size_t bytes, Collectable collectable) {
  may_overrun_ = may_overrun_ || collectable == Collectable::no;
  // Each thread may be the one that takes the budget's last byte.
  const std::size_t slack = threads_ * (settings_.block_bytes + biggest_spend_bytes_);
  if (!may_overrun_ && spent_bytes_ > budget_bytes_ + slack) {
    violated(
        "collection-overdue", "nursery",
        {fmt::format("{} bytes were allocated on a budget of {}", spent_bytes_, budget_bytes_)});
  }
  spent_bytes_ += bytes;
  biggest_spend_bytes_ = std::max(biggest_spend_bytes_, bytes);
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
  if (cycle.is_minor() && least_growth_bytes_ >= latest_major_bytes_) {
    violated("collection-overdue", "old growth",
             {fmt::format("the old generation has grown by {} bytes, and a major was due at {}",
                          least_growth_bytes_, latest_major_bytes_)});
  }
  if (!cycle.is_minor() && most_growth_bytes_ < earliest_major_bytes_) {
    violated("major-too-soon", "",
             {fmt::format(
                 "the old generation has grown by at most {} bytes, and no major was due before {}",
                 most_growth_bytes_, earliest_major_bytes_)});
  }
}

void PacingCheck::after_cycle(const FinishedCycle& cycle) {
  const CycleClaims& claims = cycle.heap.claims;
  if (claims.external_bytes != external_bytes_) {
    violated("wrong-account", "external_bytes",
             {fmt::format("the collector counts {} external bytes of {}", claims.external_bytes,
                          external_bytes_)});
  }
  budget_bytes_ = claims.nursery_budget_bytes;
  spent_bytes_ = biggest_spend_bytes_ = 0;
  may_overrun_ = false;
  free_blocks_ = capacity_blocks(settings_) - cycle.count.blocks;
  tried_everything_ = settings_.compaction == 0 ? !cycle.heading.is_minor()
                                                : cycle.heading.kind == CycleKind::compacting &&
                                                      claims.objects_compacted == 0;

  const std::size_t early_bytes =
      claims.treatment != Treatment::copied ? cycle.count.promoted_bytes : 0;
  least_growth_bytes_ += cycle.count.promoted_bytes - early_bytes +
                         std::exchange(early_bytes_, early_bytes) +
                         std::exchange(born_old_bytes_, 0);
  most_growth_bytes_ += cycle.count.promoted_footprint_bytes;
  if (!cycle.heading.is_minor()) restart_old_growth(cycle.count.old_bytes + external_bytes_);
}

void PacingCheck::restart_old_growth(std::size_t live_bytes) {
  least_growth_bytes_ = early_bytes_ = most_growth_bytes_ = 0;
  latest_major_bytes_ = std::max({settings_.block_bytes, settings_.min_old_growth_bytes,
                                  live_bytes * settings_.old_growth_percent / 100});
  earliest_major_bytes_ = std::min(latest_major_bytes_, free_blocks_ * settings_.block_bytes / 2);
}

std::size_t PacingCheck::footprint_of(std::size_t bytes) const {
  return (bytes + settings_.block_bytes - 1) / settings_.block_bytes * settings_.block_bytes;
}

}  // namespace midden::repro
