#pragma once

#include <utility>

#include "heap_state.h"
#include "midden/internal/cancellation.h"
#include "midden/stats.h"
#include "platform/sync.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Shares out the time since its construction among the phases. It starts in the first.
class PhaseClock {
 public:
  void enter(Phase phase) {
    platform::switch_point();
    const platform::Nanoseconds now = platform::now();
    times_[current_] += now - since_;
    current_ = phase;
    since_ = now;
  }

  // Gives a cycle the time so far, and this thread's processor time, and starts again from zero.
  void charge(CycleStats& cycle) {
    enter(current_);
    cycle.phases = std::exchange(times_, {});
    const platform::Nanoseconds cpu_time = platform::cpu_time();
    cycle.cpu_time += cpu_time - std::exchange(cpu_since_, cpu_time);
  }

 private:
  PhaseTimes times_;
  Phase current_ = Phase::park;
  platform::Nanoseconds cpu_since_ = platform::cpu_time();
  platform::Nanoseconds since_ = platform::now();
};

// A stopped world in which every mutator's buffer and batch are published, while this lives.
class Pause {
 public:
  // If another thread's pause comes first, this one sleeps through it and does not begin.
  Pause(MutatorState& leader, PhaseClock& clock);
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause();

  bool began() const { return leader_.leads_pause; }
  // Those that had a buffer when it began.
  std::size_t allocating_mutators() const { return allocating_mutators_; }

 private:
  MutatorState& leader_;
  PhaseClock& clock_;
  std::size_t allocating_mutators_ = 0;
};

// Runs `work` with the world stopped, once this mutator's turn comes.
template <class Work>
auto in_pause(MutatorState& leader, Work work) {
  const platform::NoCancellationScope no_cancellation;
  while (true) {
    PhaseClock clock;
    const Pause pause(leader, clock);
    if (pause.began()) return work();
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
