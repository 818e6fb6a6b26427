// How a HeapUnderTest shows its heap to the oracle. Each call comes from the thread that leads the
// pause, or that destroys the heap, and may throw a Violation.

#pragma once

#include <memory>

#include "midden/stats.h"
#include "repro/oracle/midden/snapshots.h"
#include "repro/scenario/outcome.h"

namespace midden::repro {

class ScenarioRun;
class HeapUnderTest;

class Watch {
 public:
  virtual ~Watch() = default;

  virtual void on_world_stopped() = 0;
  virtual void before_cycle(const CycleHeading& cycle) = 0;
  virtual void after_cycle(const CycleStats& cycle) = 0;
  virtual void before_resume() = 0;
  virtual void before_teardown() = 0;
  virtual void after_teardown() = 0;

  // Adds what it knows of the violation that it has just thrown.
  virtual void explain(Finding& finding) = 0;
};

// Follows every object, under the shadow heap.
std::unique_ptr<Watch> make_shadow_watch(ScenarioRun& scenario_run, HeapUnderTest& tested);
// Follows only how much is live, resident and done, so that a run can last for gigabytes.
std::unique_ptr<Watch> make_soak_watch(ScenarioRun& scenario_run, HeapUnderTest& tested);

}  // namespace midden::repro
