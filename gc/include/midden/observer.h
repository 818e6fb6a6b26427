// Hears what a heap does. Set it in Config::observer.
//
//   struct PauseLog : midden::Observer {
//     void on_cycle(const midden::CycleStats& cycle) override { record(cycle.phases.total()); }
//   };
//
// Calls come on the thread that collects, and must not throw or call into the heap. Calls of one
// function never overlap, but the next pause may name a mutator that is still in on_cycle.

#pragma once

#include <chrono>
#include <string_view>

#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR {

class Observer {
 public:
  virtual ~Observer() = default;

  // The other mutators are running again.
  virtual void on_cycle(const CycleStats& /*cycle*/) {}

  // A pause is still waiting for this mutator. By default, says so on stderr.
  virtual void on_slow_mutator(std::string_view name, std::chrono::milliseconds waited);
};

}  // namespace midden::inline MIDDEN_FLAVOUR
