// The oracle: an independent model of one heap.
//
// It shares no code with the collector, and holds no root, weak reference or ID of its own. It
// learns the graph from the program's events and each cycle's roots, predicts exactly what the
// cycle must leave, and then reads the real heap to see. Any call may throw a Violation.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "repro/shadow/digest.h"
#include "repro/shadow/graph.h"
#include "repro/shadow/hole_check.h"
#include "repro/shadow/pacing_check.h"
#include "repro/shadow/prediction.h"
#include "repro/shadow/promotion_check.h"
#include "repro/shadow/reclaim_check.h"

namespace midden::repro {

class ShadowHeap {
 public:
  ShadowHeap(const HeapSettings& settings, std::size_t threads)
      : settings_(settings), graph_(settings), pacing_(settings, threads), promotion_(settings) {
    // Protection keeps holes from reuse on purpose.
    if (threads == 1 && settings.protect_fromspace == 0) holes_.emplace(settings.block_bytes);
  }

  // In the order in which they happened.
  void apply(const Event& event, bool pages_were_refused);

  // Requires that every event so far has been applied.
  void on_world_stopped(std::span<const RootSighting> roots);
  void before_cycle(const CycleHeading& cycle);
  Recount after_cycle(const HeapSighting& heap);
  void after_teardown(std::vector<std::uint64_t> destroyed);

  const Graph& graph() const { return graph_; }
  std::size_t object_count() const { return graph_.nodes().size(); }
  const Digest& digest() const { return digest_; }
  const Digest& reads_digest() const { return reads_digest_; }

 private:
  void on(const event::Born& born);
  void on(const event::AllocationFailed& failure);
  void on(const event::Stored& store);
  void on(const event::Loaded& load);
  void on(const event::Swapped& swap);
  void on(const event::Copied& copy);
  void on(const event::FinalizerAdded& added);
  void on(const event::FinalizersCancelled& cancelled);
  void on(const event::AllFinalizersQueued& queued);
  void on(const event::FinalizerRan& ran);
  void on(const event::QueueFoundEmpty& empty);
  void on(const event::IdRead& read);
  void on(const event::IdLookedUp& lookup);
  void on(const event::Charged& charge);
  void on(const event::Refunded& refund);
  void on(const event::Walked& walk);
  void on(const event::Explained& explanation);

  void set_edge(Node& holder, std::size_t slot, const Value& value);
  void note_if_remembered(Node& holder, const Value& value);
  void check_path(const event::Explained& explanation) const;

  const HeapSettings& settings_;
  Graph graph_;
  PacingCheck pacing_;
  PromotionCheck promotion_;
  ReclaimCheck reclaim_;
  std::optional<HoleCheck> holes_;
  CycleHeading cycle_{};
  std::unique_ptr<Prediction> prediction_;  // of the cycle under way
  std::uint64_t remembered_slots_ = 0;      // no fewer than the next minor has reason to visit
  bool pages_were_refused_ = false;
  Digest digest_;
  Digest reads_digest_;
};

}  // namespace midden::repro
