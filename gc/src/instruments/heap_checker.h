// Tracks what each cycle moves and frees, on behalf of Protection and the Verifier. A heap has a
// HeapChecker only if one of those is on.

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
  // Every cycle must finish in its pause, so that the checker sees all that it frees. Also, the
  // quarantine holds blocks that are neither committed nor free, which the Scavenger does not
  // expect.
  void amend(CycleRequest& request) override { request.finishes_in_pause = true; }
  void on_cycle_began(const CycleStats& cycle) override;
  void before_condemning(const CycleStats& cycle) override;
  void after_trace() override;
  void after_sweep() override;
  void after_evacuation() override;
  void on_cycle_ended(const CycleStats& cycle) override;

  // Returns null if protection is off.
  const Protection* protection() const { return protection_ ? &*protection_ : nullptr; }

 private:
  Spaces& spaces_;
  const MutatorState* leader_ = nullptr;
  FreedObjectLog freed_log_;
  // The start addresses of the objects that this cycle moved or freed. Until the trace ends, it
  // holds every object that the cycle might move or free.
  AddressSet vacated_;
  std::optional<Protection> protection_;
  std::optional<Verifier> verifier_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
