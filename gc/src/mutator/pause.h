// Stops the world, for a cycle or for other work.

#pragma once

#include <functional>
#include <optional>

#include "collect/phase_clock.h"
#include "midden/internal/cancellation.h"
#include "midden/internal/mutator_state.h"
#include "policy/cycle_request.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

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

// Stops the world and runs the cycle, and then a major if one is due. Calls `before_resume`, if
// there is one, and resumes. If another thread's pause comes first, it sleeps through that pause
// instead, and returns nothing.
std::optional<CycleStats> try_collect(MutatorState& leader, CycleRequest request,
                                      const std::function<void()>& before_resume = {});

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
