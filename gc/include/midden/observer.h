// An Observer receives a heap's events. Set it in Config::observer.
//
//   struct PauseLog : midden::Observer {
//     void on_cycle(const midden::CycleStats& cycle) override { record(cycle.phases.total()); }
//   };
//
// The functions run on the collecting thread, and must not throw or call into the heap. Two calls
// of the same function never overlap. But on_slow_mutator may run during on_cycle, if the next
// pause is waiting for that thread.

#pragma once

#include <chrono>
#include <string_view>

#include "midden/internal/flavour.h"
#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR {

class Observer {
 public:
  virtual ~Observer() = default;

  // Called after each cycle, once the other mutators have resumed.
  virtual void on_cycle(const CycleStats& /*cycle*/) {}

  // Called when a pause has waited Config::slow_mutator_after for the named mutator. The default
  // prints a message on stderr.
  virtual void on_slow_mutator(std::string_view name, std::chrono::milliseconds waited);
};

}  // namespace midden::inline MIDDEN_FLAVOUR
