// Checks that collections come when the documented budgets say, and that allocation fails only when
// it must.

#pragma once

#include <cstddef>
#include <unordered_set>

#include "repro/shadow/cycle_checks.h"

namespace midden::repro {

class PacingCheck {
 public:
  PacingCheck(const HeapSettings& settings, std::size_t threads);

  void on_birth(const Node& node, Collectable collectable);
  void on_charge(std::size_t bytes, Collectable collectable);
  void on_refund(std::size_t bytes) { interval_.refunded_bytes += bytes; }
  void on_failure(const event::AllocationFailed& failure, bool pages_were_refused) const;

  void before_cycle(const CycleHeading& cycle) const;
  void after_cycle(const FinishedCycle& cycle);

 private:
  // What has happened since the last cycle.
  struct Interval {
    std::size_t spent_bytes = 0;  // of the nursery's budget
    std::size_t biggest_spend_bytes = 0;
    std::size_t born_old_bytes = 0;
    std::size_t charged_bytes = 0;
    std::size_t refunded_bytes = 0;
    bool may_overrun = false;
    std::unordered_set<Address> opened_blocks;
  };

  void spend(std::size_t bytes, Collectable collectable);
  void check_kind(const CycleHeading& cycle) const;
  void check_nursery_budget(const FinishedCycle& cycle) const;
  void count_growth(const FinishedCycle& cycle);
  void restart_growth(std::size_t live_bytes);

  std::size_t external_bytes_now() const;
  std::size_t growth_with(std::size_t born_old_bytes, std::size_t external_bytes) const;
  std::size_t within_room(std::size_t wanted_bytes) const;
  std::size_t footprint_of(std::size_t bytes) const;

  const HeapSettings& settings_;
  std::size_t threads_;
  Interval interval_;

  // As the last cycle left things.
  std::size_t free_blocks_;
  std::size_t room_bytes_;  // less than those blocks, if some are still to be swept
  std::size_t nursery_budget_bytes_;
  std::size_t external_bytes_ = 0;
  bool tried_everything_ = false;

  // From the last major to the last cycle.
  std::size_t growth_budget_bytes_ = 0;
  std::size_t growth_bytes_ = 0;
  std::size_t late_growth_bytes_ = 0;  // promoted in place, so it counts from the next cycle on
  std::size_t least_external_bytes_ = 0;
};

}  // namespace midden::repro
