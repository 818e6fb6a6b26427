// Follows each cycle on behalf of protection and the verifier, which both need to know what it
// moved and freed. A heap with neither has no examiner.

#pragma once

#include <optional>

#include "heap/aged_list.h"
#include "instruments/address_set.h"
#include "instruments/obituaries.h"
#include "instruments/protection.h"
#include "instruments/verifier.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Examiner {
 public:
  explicit Examiner(HeapState& heap);

  // Any mutator, while it runs.
  void after_slow_allocation(Ref object) {
    if (verifier_) verifier_->after_slow_allocation(object);
  }

  // In the order of a cycle, on its leader's thread.
  void before_cycle(const CycleStats& cycle, const MutatorState& leader);
  // An untraced promotion leaves out this and the next three.
  void before_condemning(Extent extent);
  void after_trace();
  void after_sweep();
  // While the evacuated blocks are condemned.
  void after_evacuation();
  // Before any hole is offered, or any block returned to the OS.
  void after_cycle(const CycleStats& cycle);

  // Null if it is off.
  const Protection* protection() const { return protection_ ? &*protection_ : nullptr; }

 private:
  Spaces& spaces_;
  Obituaries obituaries_;
  // The starts of all the objects that the cycle concerns, until the trace tells which it vacated.
  AddressSet vacated_;
  std::optional<Protection> protection_;
  std::optional<Verifier> verifier_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
