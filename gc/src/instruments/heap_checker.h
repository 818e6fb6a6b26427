// Follows each cycle on behalf of protection and the verifier, which both need to know what it
// moved and freed. A heap with neither has no checker.

#pragma once

#include <optional>

#include "collect/listener.h"
#include "instruments/address_set.h"
#include "instruments/freed_object_log.h"
#include "instruments/protection.h"
#include "instruments/verifier.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class HeapChecker final : public Listener {
 public:
  HeapChecker(const TraceParts& parts, SharedProbes& probes);

  void after_slow_allocation(Ref object) override {
    if (verifier_) verifier_->after_slow_allocation(object);
  }
  void on_world_stopped(MutatorState& leader) override { leader_ = &leader; }
  // It must see all that a cycle frees. Its quarantine also holds blocks that are neither backed
  // nor free, which the Scavenger does not expect.
  void amend(CycleRequest& request) override { request.finishes_in_pause = true; }
  void on_cycle_began(const CycleStats& cycle) override;
  void before_condemning(const CycleStats& cycle) override;
  void after_trace() override;
  void after_sweep() override;
  void after_evacuation() override;
  void on_cycle_ended(const CycleStats& cycle) override;

  // Null if it is off.
  const Protection* protection() const { return protection_ ? &*protection_ : nullptr; }

 private:
  Spaces& spaces_;
  const MutatorState* leader_ = nullptr;
  FreedObjectLog freed_log_;
  // The starts of all the objects that the cycle concerns, until the trace tells which it vacated.
  AddressSet vacated_;
  std::optional<Protection> protection_;
  std::optional<Verifier> verifier_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
