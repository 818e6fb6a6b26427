// An independent model of one heap, and the three tiers that judge the collector by it.
//
// It shares no code with the collector, and holds no root, weak reference or ID of its own. It
// learns the graph from the program's events and each cycle's roots, bounds what the cycle may
// leave, and then reads the real heap to see. Any call may throw a Violation.

#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "repro/oracle/digest.h"
#include "repro/oracle/events.h"
#include "repro/oracle/midden/address_book.h"
#include "repro/oracle/midden/midden_tier.h"

namespace midden::repro {

class ShadowHeap {
 public:
  ShadowHeap(const HeapSettings& settings, std::size_t threads, Tier judged = Tier::midden);

  // In the order in which they happened.
  void apply(const Event& event, bool pages_were_refused);

  // Requires that every event so far has been applied.
  void on_world_stopped(std::span<const RootSnapshot> roots);
  void before_cycle(const CycleHeading& cycle);
  // Says how many objects were seen to have moved.
  std::uint64_t after_cycle(const HeapSnapshot& heap);
  void before_resume();
  void after_teardown(std::span<const std::uint64_t> destroyed);

  const Graph& graph() const { return book_.graph(); }
  std::size_t object_count() const { return graph().nodes.size(); }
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
  void on(const event::Polled& poll);
  void on(const event::Refunded& refund);
  void on(const event::Walked& walk);
  void on(const event::Explained& explanation);
  void set_edge(PlacedNode& holder, std::size_t slot, const Value& value);

  Tier judged_;
  AddressBook book_;
  Graph& graph_ = book_.graph();
  std::optional<MiddenTier> midden_;
  // Of the cycle under way.
  CycleHeading cycle_{};
  bool pages_were_refused_ = false;
  Digest digest_;
  Digest reads_digest_;
};

}  // namespace midden::repro
