// The third tier: what Midden's manual promises beyond safety and reclamation.
//
// It goes by outcomes, by the settings, and by what the collector says that its budgets are. It
// holds no rule of gc/src/policy/, so a correct change there needs none here.

#pragma once

#include <optional>

#include "repro/oracle/events.h"
#include "repro/oracle/midden/hole_check.h"
#include "repro/oracle/midden/pacing_check.h"
#include "repro/oracle/midden/promotion_check.h"
#include "repro/oracle/midden/reclaim_check.h"
#include "repro/oracle/safety/graph_check.h"
#include "repro/oracle/safety/marking.h"

namespace midden::repro {

class MiddenTier {
 public:
  MiddenTier(const HeapSettings& settings, std::size_t threads, AddressBook& book);

  PacingCheck& pacing() { return pacing_; }
  void on_birth(const PlacedNode& node, Collectable collectable);
  void on_store(PlacedNode& holder, const Value& value);
  void on_walk(const event::Walked& walk) const;
  void on_explanation(const event::Explained& explanation);

  // A minor takes every old object for a root, so the prediction is exact for it too.
  void before_cycle(const CycleHeading& cycle, Marking& marking);
  // Requires that the earlier tiers have passed the cycle.
  void after_cycle(const CycleHeading& cycle, const HeapSnapshot& heap, const HeapView& view,
                   GraphCheck& walk);
  void after_commit(const CycleHeading& cycle);

 private:
  void check_weak_order(const GraphCheck& walk) const;
  void check_path(const event::Explained& explanation) const;

  const HeapSettings& settings_;
  AddressBook& book_;
  Graph& graph_;
  PacingCheck pacing_;
  PromotionCheck promotion_;
  ReclaimCheck reclaim_;
  std::optional<HoleCheck> holes_;
  std::uint64_t remembered_slots_ = 0;  // no fewer than the next minor has reason to visit
  bool has_young_ = false;              // as the last cycle left the heap
};

}  // namespace midden::repro
