// Runs a scenario on the collector that this binary links, under the oracle.
//
// The checked flavour runs the threads as fibers, by the scenario's schedule, and injects its
// faults. The tsan and release flavours run real threads, and ignore both.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "midden/relocation_events.h"
#include "repro/scenario/outcome.h"
#include "repro/scenario/preemptions.h"
#include "repro/scenario/scenario.h"
#include "repro/scenario/schedule_draws.h"

namespace midden::repro {

struct Graph;

// What a fiber does to a shared word, just after a switch point.
struct SharedAccess {
  enum class Kind : std::uint8_t { none, read, write, update, lock };

  Kind kind = Kind::none;
  const void* word = nullptr;
};

// Fibers are numbered as the scenario's threads are, and helpers from max_threads on.
struct Switch {
  enum class Cause : std::uint8_t { preempted, outranked, yields, blocks, ends };

  std::uint32_t from = 0;
  std::uint32_t to = 0;
  Cause cause = Cause::preempted;
  std::optional<StepIndex> step{};  // that `from` is in, unless it is a helper
  SharedAccess pending{};           // that `from` was about to make
};

// Told of a run's progress, on the thread that makes it.
class RunListener {
 public:
  virtual ~RunListener() = default;

  virtual void before_step(StepIndex /*step*/) {}
  // The world is stopped, and nothing has moved. Each heap numbers its cycles from 1.
  virtual void before_cycle(std::uint64_t /*number*/, std::string_view /*kind*/) {}
  // Only fibers tell of these four. The first comes on the stack of the fiber that stops.
  virtual void on_switch(const Switch& /*change*/) {}
  // The fiber is past a switch point.
  virtual void on_access(std::uint32_t /*fiber*/, SharedAccess /*access*/) {}
  virtual void on_rank_draw(RankDraw /*draw*/) {}
  // A preemption or a change point has changed the order of the priorities.
  virtual void on_preemption(const PlacedPreemption& /*preemption*/) {}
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
