// Stops and restarts a heap's mutators.
//
// Each mutator has one status word. The mutator enters and leaves native code by a compare-and-swap
// on that word, which fails only if a pause has set `stop_requested`. Everything else happens under
// one lock.
//
// A pause's leader sets `stop_requested` in every other mutator's word. The same atomic operation
// tells it which mutators were running, and it waits for exactly those.
//
// When a pause ends, it marks every sleeping mutator as running, even before its thread wakes. The
// next pause must then wait for each to reach another safepoint, so back-to-back pauses cannot
// starve a mutator.

#pragma once

#include <cstddef>

#include "heap/shared_probes.h"
#include "midden/internal/mutator_state.h"
#include "platform/sync.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Safepoint {
 public:
  Safepoint(const Config& config, SharedProbes& probes);

  // Sends every poll and allocation to its slow path, which notifies the listeners. Requires that
  // no mutator has attached.
  void watch_every_poll() { standing_bits_ = MutatorState::watched; }

  void attach(MutatorState& mutator);
  // detach and enter_native require a running mutator.
  void detach(MutatorState& mutator);
  void enter_native(MutatorState& mutator);
  void leave_native(MutatorState& mutator);
  // Requires that a stop was requested.
  void park(MutatorState& mutator);

  // Returns true once all the other mutators have stopped. If another pause is under way, sleeps
  // through that pause instead, and returns false.
  bool try_stop_world(MutatorState& leader);
  void resume_world(MutatorState& leader);

  // Requires a stopped world, or the lock, or that no other thread exists.
  List<MutatorState>& mutators() { return mutators_; }

  // The remaining public functions serve forks. All but mutex() require the lock, or that no other
  // thread exists.
  platform::Mutex& mutex() { return mutex_; }
  // Between these two calls, every mutator has `fork_requested` set, and no new pause starts its
  // work.
  void begin_fork();
  void end_fork();
  const MutatorState* leader() const { return leader_; }
  // Returns the leader once it has stopped the world, and null until then.
  const MutatorState* working_leader() const { return world_is_stopped_ ? leader_ : nullptr; }
  // The child of a fork calls forget_waiters before it drops the missing threads' mutators, and
  // restart_in_child afterwards.
  void forget_waiters();
  void restart_in_child(bool keeps_pause);

 private:
  // These require the lock.
  void request_stops(const MutatorState& leader);
  void await_stops(const MutatorState& leader);
  MutatorState* next_slow_mutator(const MutatorState& leader);
  void stop_as_requested(MutatorState& mutator);
  void sleep_until_resumed(MutatorState& mutator);

  const Config& config_;
  SharedProbes& probes_;
  platform::Mutex mutex_;
  platform::ConditionVariable all_stopped_;
  platform::ConditionVariable resumed_;
  List<MutatorState> mutators_;
  List<MutatorState> arriving_;           // mutators that attached during this pause
  const MutatorState* leader_ = nullptr;  // null between pauses
  bool world_is_stopped_ = false;
  std::uint32_t standing_bits_ = 0;  // status bits that every mutator has, including new ones
  std::size_t awaited_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
