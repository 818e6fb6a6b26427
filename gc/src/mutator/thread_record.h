// Records which mutators belong to which thread, so that they can be cleaned up when the thread
// exits or is missing from the child of a fork. Fibers are not recorded.

#pragma once

#include <pthread.h>

#include <atomic>
#include <optional>

#include "midden/internal/mutator_state.h"
#include "platform/process_lock.h"
#include "platform/thread.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// One thread's record, in its thread-local storage. The ProcessLock guards the fields.
struct ThreadRecord : Link<> {
  static ThreadRecord& current();
  // Requires the ProcessLock.
  static List<ThreadRecord>& all();

  const pthread_t id = pthread_self();
  const std::atomic<bool>& waits_for_process_lock = platform::ProcessLock::waiting_flag();
  List<ThreadLink> mutators;
  std::optional<platform::StackBounds> reusable_stack;  // looked up at the first fork
  const MutatorState* being_detached = nullptr;  // the mutator that the exit handler is detaching
  bool is_listed = false;                        // only the record's own thread accesses this
  bool is_ending = false;                        // only the record's own thread accesses this
};

// Records a thread that has no mutator but may have handles on its stack.
void record_current_thread();

// Assigns the mutator to the calling thread. Returns false if the mutator has been forgotten.
bool adopt(MutatorState& mutator);

// Removes the mutator from its thread's record. Requires the ProcessLock.
void disown(MutatorState& mutator);
// Disowns a mutator that is no longer in its heap's list, and marks it as *forgotten*. A forgotten
// mutator may outlive its heap. Requires the ProcessLock.
void forget(MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
