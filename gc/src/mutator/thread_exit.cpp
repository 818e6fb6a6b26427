#include "mutator/thread_exit.h"

#include <atomic>
#include <utility>

#include "mutator/attachment.h"
#include "mutator/heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// A pthread key is used because a thread_local's destructor would not run if the main thread calls
// pthread_exit.
pthread_key_t exit_key;
std::atomic<bool> has_exit_key = false;

// Drops the thread's Rooteds, because their stack frames are gone. The store is atomic because a
// pause may be running while a mutator is in native code.
void drop_stack_roots(ThreadRecord& self) {
  const platform::ProcessLock lock;
  for (const ThreadLink& link : self.mutators) {
    std::atomic_ref(link.mutator->top_rooted).store(nullptr, std::memory_order_relaxed);
    link.mutator->outlived_thread = true;
  }
}

// Returns the next mutator to detach. If none is left, unlists the thread's record and returns
// null. Running mutators go first, because detaching one in native code waits for any pause, and
// that pause may be waiting for the running ones.
MutatorState* next_to_detach(ThreadRecord& self) {
  const platform::ProcessLock lock;
  MutatorState* next = nullptr;
  for (const ThreadLink& link : self.mutators) {
    next = link.mutator;
    if ((next->status.glance() & MutatorState::stopped) == 0) break;
  }
  self.being_detached = next;
  if (next != nullptr) return next;
  self.unlink();
  self.is_listed = false;
  return nullptr;
}

void on_thread_exit(void* record) {
  ThreadRecord& self = *static_cast<ThreadRecord*>(record);
  drop_stack_roots(self);
  // The embedder's own key destructors may still use a mutator. Re-arm the key once, so that they
  // run first.
  if (!std::exchange(self.is_ending, true) && watch_for_thread_exit(self)) return;
  while (MutatorState* const mutator = next_to_detach(self)) {
    mutator->heap->probes.hit(Probe::thread_ended_attached);
    detach(*mutator);
  }
}

// The key is created early, so that its destructor runs before those of the embedder's keys.
[[gnu::constructor(101)]] void create_exit_key() {
  has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

// Deleting the key keeps a thread that exits after a dlclose from calling into unloaded code.
[[gnu::destructor(101)]] void delete_exit_key() {
  if (has_exit_key.exchange(false)) pthread_key_delete(exit_key);
}

}  // namespace

bool watch_for_thread_exit(ThreadRecord& self) {
  return has_exit_key && pthread_setspecific(exit_key, &self) == 0;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
