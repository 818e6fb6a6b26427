// Checks each of the collector's choices between copying the nursery and promoting it in place,
// against the garbage that was really there. It keeps its own account of the promotion budgets.

#pragma once

#include <cstddef>

#include "repro/oracle/midden/address_book.h"

namespace midden::repro {

class PromotionCheck {
 public:
  explicit PromotionCheck(const HeapSettings& settings)
      : settings_(settings), nursery_bytes_(settings.initial_nursery_bytes) {}

  // Requires that each node still has its predicted fate, and its address from before the cycle.
  void check(const Graph& graph, const CycleHeading& cycle, const CycleStats& claims);

 private:
  struct Nursery;

  bool is_allowed(const CycleHeading& cycle, Promotion promotion) const;
  void check_copied(const CycleHeading& cycle, const Nursery& nursery) const;
  void check_traced(const CycleHeading& cycle, const Nursery& nursery);
  void check_untraced(const CycleHeading& cycle, const Nursery& nursery);

  const HeapSettings& settings_;
  std::size_t nursery_bytes_;         // an upper bound on the nursery's budget
  bool all_lived_last_time_ = false;  // set only if the last nursery was certainly all live
  std::size_t hole_bytes_ = 0;        // an upper bound on the old generation's holes

  // Totals since the last major.
  std::size_t untraced_bytes_ = 0;
  std::size_t untraced_garbage_bytes_ = 0;
  std::size_t known_dead_bytes_ = 0;
};

}  // namespace midden::repro
