// A Watch shows one heap to the oracle. HeapUnderTest calls it from the thread that leads a pause
// or destroys the heap. Any call except `explain` may throw a Violation.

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
  virtual void before_cycle(const CycleHeading& /*cycle*/) {}
  virtual void after_cycle(const CycleStats& cycle) = 0;
  virtual void before_resume() = 0;
  virtual void before_teardown() = 0;
  virtual void after_teardown() {}

  // Adds to the finding what the Watch knows about the violation that it has just thrown.
  virtual void explain(Finding& finding) = 0;
};

// This Watch checks every object against the shadow heap.
std::unique_ptr<Watch> make_shadow_watch(ScenarioRun& run, HeapUnderTest& tested);
// This Watch tracks only totals of memory and work, so that a run can allocate gigabytes.
std::unique_ptr<Watch> make_soak_watch(ScenarioRun& run, HeapUnderTest& tested);

}  // namespace midden::repro
