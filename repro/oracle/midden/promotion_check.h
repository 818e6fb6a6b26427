// Checks each choice between copying and promoting in place, against the garbage that was really
// there, and keeps its own account of the budgets.

#pragma once

#include <cstddef>

#include "repro/oracle/midden/address_book.h"

namespace midden::repro {

class PromotionCheck {
 public:
  explicit PromotionCheck(const HeapSettings& settings)
      : settings_(settings), nursery_bytes_(settings.initial_nursery_bytes) {}

  // Requires each node's true fate, and its address from before the cycle.
  void check(const Graph& graph, const CycleHeading& cycle, const CycleStats& claims);

 private:
  struct Nursery;

  Nursery measure(const Graph& graph) const;
  bool is_dense(const Nursery& nursery) const;
  bool is_full_and_alive(const Nursery& nursery) const;
  bool has_dense_sample(const Nursery& nursery) const;
  void check_allowed(const CycleHeading& cycle, Promotion treatment) const;
  void check_copied(const CycleHeading& cycle, const Nursery& nursery) const;
  void check_traced(const CycleHeading& cycle, const Nursery& nursery);
  void check_untraced(const CycleHeading& cycle, const Nursery& nursery);

  const HeapSettings& settings_;
  std::size_t nursery_bytes_;         // no less than the budget
  bool all_lived_last_time_ = false;  // false if in doubt
  std::size_t hole_bytes_ = 0;        // no less than the old generation has

  // Since the last major.
  std::size_t untraced_bytes_ = 0;
  std::size_t untraced_garbage_bytes_ = 0;
  std::size_t known_dead_bytes_ = 0;
};

}  // namespace midden::repro
