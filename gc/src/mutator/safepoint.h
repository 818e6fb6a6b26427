// Stops and restarts a heap's mutators.
//
// Each mutator has one status word. It enters and leaves native code with a compare-and-swap on
// that word, which fails only when a pause has set `stop_requested` there; everything else happens
// under one lock. The leader of a pause sets the bit in every other word, learns from the same
// operation who was running, and waits for exactly those.
//
// The end of a pause makes every sleeper running at once, before it wakes. So the next pause waits
// for each to reach another safepoint, and back-to-back pauses starve nobody.

#pragma once

#include <cstddef>

#include "heap/shared_probes.h"
#include "midden/internal/mutator_state.h"
#include "platform/sync.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Safepoint {
 public:
  Safepoint(const Config& config, SharedProbes& probes);

  // Sends every poll and allocation to its slow path, where the listeners hear of it. Requires that
  // no mutator has attached.
  void watch_every_poll() { standing_bits_ = MutatorState::watched; }

  void attach(MutatorState& mutator);
  // These require a running mutator, except for leave_native.
  void detach(MutatorState& mutator);
  void enter_native(MutatorState& mutator);
  void leave_native(MutatorState& mutator);
  // Requires that a stop was requested.
  void park(MutatorState& mutator);

  // True once all the others have stopped. If another pause is under way, sleeps through that one
  // instead, and gives false.
  bool try_stop_world(MutatorState& leader);
  void resume_world(MutatorState& leader);

  // Requires a stopped world, the lock, or no threads.
  List<MutatorState>& mutators() { return mutators_; }

  // For a fork. The functions after the first require the lock, or no threads.
  platform::Mutex& mutex() { return mutex_; }
  // In between, every mutator has `fork_requested`, and no further pause gets to work.
  void begin_fork();
  void end_fork();
  const MutatorState* leader() const { return leader_; }
  // Null while the leader is still waiting.
  const MutatorState* working_leader() const { return world_is_stopped_ ? leader_ : nullptr; }
  // In the child: the first before it drops the missing threads' mutators, and the second after.
  void forget_waiters();
  void restart_in_child(bool keeps_pause);

 private:
  // These require the lock.
  void request_stops(const MutatorState& leader);
  void await_stops(const MutatorState& leader);
  MutatorState* next_to_name(const MutatorState& leader);
  void stop_as_requested(MutatorState& mutator);
  void sleep_until_resumed(MutatorState& mutator);

  const Config& config_;
  SharedProbes& probes_;
  platform::Mutex mutex_;
  platform::ConditionVariable all_stopped_;
  platform::ConditionVariable resumed_;
  List<MutatorState> mutators_;
  List<MutatorState> arriving_;           // attached during this pause
  const MutatorState* leader_ = nullptr;  // null between pauses
  bool world_is_stopped_ = false;
  std::uint32_t standing_bits_ = 0;  // set in every status, whatever the mutator does
  std::size_t awaited_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
