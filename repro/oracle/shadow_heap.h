// The shadow heap: an independent model of one heap, by which the three tiers judge the collector.
//
// The model shares no code with the collector, and holds no root, weak reference or ID in the real
// heap. It learns the object graph from the program's events and from the roots at each pause. It
// predicts what each cycle may leave, and afterwards reads the real heap to compare. Any call may
// throw a Violation.

#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "repro/oracle/digest.h"
#include "repro/oracle/events.h"
#include "repro/oracle/midden/midden_tier.h"

namespace midden::repro {

class ShadowHeap {
 public:
  ShadowHeap(const HeapSettings& settings, std::size_t threads, Tier judged = Tier::midden);

  // Events must be applied in the order in which they happened.
  void apply(const Event& event, bool pages_were_refused);

  // Requires that every event so far has been applied.
  void on_world_stopped(std::span<const RootSnapshot> roots);
  void before_cycle(const CycleHeading& cycle);
  // Returns the number of objects that moved.
  std::uint64_t after_cycle(const HeapSnapshot& heap);
  void before_resume();
  void after_teardown(std::span<const std::uint64_t> destroyed);

  const Graph& graph() const { return book_.graph(); }
  std::size_t object_count() const { return graph().nodes.size(); }
  const Digest& digest() const { return digest_; }
  const Digest& reads_digest() const { return reads_digest_; }

 private:
  Tier judged_;
  AddressBook book_;
  Graph& graph_ = book_.graph();
  std::optional<MiddenTier> midden_;
  CycleHeading cycle_{};  // the cycle under way
  Digest digest_;
  Digest reads_digest_;
};

}  // namespace midden::repro
