// Checks that collections come when they should, and that allocation fails only when it must.

#pragma once

#include <cstddef>
#include <optional>

#include "repro/shadow/cycle_checks.h"

namespace midden::repro {

class PacingCheck {
 public:
  PacingCheck(const HeapSettings& settings, std::size_t threads);

  void on_birth(const Node& node, Collectable collectable);
  void on_charge(std::size_t bytes, Collectable collectable);
  void on_refund(std::size_t bytes) { external_bytes_ -= bytes; }
  void on_failure(const event::AllocationFailed& failure, bool pages_were_refused) const;

  void before_cycle(const CycleHeading& cycle) const;
  void after_cycle(const FinishedCycle& cycle);

 private:
  void spend(std::size_t bytes, Collectable collectable);
  std::size_t footprint_of(std::size_t bytes) const;
  void restart_old_growth(std::size_t live_bytes);

  const HeapSettings& settings_;
  std::size_t threads_;
  std::size_t external_bytes_ = 0;

  // Since the last cycle.
  std::size_t budget_bytes_;
  std::size_t spent_bytes_ = 0;
  std::size_t biggest_spend_bytes_ = 0;
  bool may_overrun_ = false;

  // Since the last major. The collector may count growth in any way that lies between these.
  std::size_t least_growth_bytes_ = 0;  // up to the last cycle
  std::size_t born_old_bytes_ = 0;      // since then
  std::size_t early_bytes_ =
      0;  // promoted in place by the last cycle, which may count one cycle late
  std::size_t most_growth_bytes_ = 0;
  std::size_t earliest_major_bytes_ = 0;
  std::size_t latest_major_bytes_ = 0;

  // As the last cycle left things.
  std::size_t free_blocks_;
  bool tried_everything_ = false;
};

}  // namespace midden::repro
