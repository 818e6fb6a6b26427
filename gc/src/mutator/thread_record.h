// Which thread has which mutators, for when a thread ends or is missing from the child of a fork.
// Fibers are not recorded.

#pragma once

#include <pthread.h>

#include <atomic>
#include <optional>

#include "midden/internal/mutator_state.h"
#include "platform/process_lock.h"
#include "platform/thread.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Lives in its thread's storage. The ProcessLock guards the fields.
struct ThreadRecord : Link<> {
  static ThreadRecord& current();
  // Requires the ProcessLock.
  static List<ThreadRecord>& all();

  const pthread_t id = pthread_self();
  const std::atomic<bool>& waits_for_process_lock = platform::ProcessLock::waiting_flag();
  List<ThreadLink> mutators;
  std::optional<platform::StackBounds> reusable_stack;  // looked up at the first fork
  const MutatorState* being_detached = nullptr;         // by this thread's end
  bool is_listed = false;                               // only its own thread touches this
  bool is_ending = false;                               // or this
};

// For a thread that may have roots on its stack, though it has no mutator.
void record_current_thread();

// Makes the mutator the calling thread's. False if it has been forgotten.
bool adopt(MutatorState& mutator);

// Requires the ProcessLock. Makes the mutator no thread's.
void disown(MutatorState& mutator);
// Likewise, and notes that it is in no heap's list. It may then outlive its heap.
void forget(MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
