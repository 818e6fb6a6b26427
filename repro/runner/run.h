// Runs a scenario on the collector that this binary links, under the oracle.
//
// The checked flavour runs the threads as fibers, by the scenario's schedule, and injects its
// faults. The tsan and release flavours run real threads, and ignore both.

#pragma once

#include <cstdint>
#include <string_view>

#include "midden/relocation_events.h"
#include "repro/scenario/outcome.h"
#include "repro/scenario/scenario.h"

namespace midden::repro {

struct Graph;

// Told of a run's progress, on the thread that makes it.
class RunListener {
 public:
  virtual ~RunListener() = default;

  virtual void before_step(StepIndex /*step*/) {}
  // The world is stopped, and nothing has moved. Each heap numbers its cycles from 1.
  virtual void before_cycle(std::uint64_t /*number*/, std::string_view /*kind*/) {}
  virtual void on_switch(std::uint32_t /*from_thread*/, std::uint32_t /*to_thread*/) {}
  // What the shadow heap holds: once it has predicted a cycle, and when it has found a violation.
  virtual void on_prediction(const Graph& /*graph*/, std::uint64_t /*cycle_number*/) {}
  virtual void on_violation(const Graph& /*graph*/, const Finding& /*finding*/) {}
  // Asked once for each heap. Null: nobody listens.
  virtual relocation::Listener* listener_for_new_heap() { return nullptr; }
};

// A finding abandons the run where it stands, and leaks its heaps and threads: leave the process
// with std::_Exit afterwards. A crash, a failed assertion or a sanitiser's report does not return.
Outcome run(const Scenario& scenario, RunListener* listener = nullptr);

// Of the run under way, up to its last finished cycle. Safe in a signal handler.
ProbeCounts probes_so_far();

}  // namespace midden::repro
