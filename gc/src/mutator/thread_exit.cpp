#include "mutator/thread_exit.h"

#include <atomic>
#include <utility>

#include "mutator/attachment.h"
#include "mutator/heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// A key, as the destructor of a thread_local would not run at the main thread's pthread_exit.
pthread_key_t exit_key;
std::atomic<bool> has_exit_key = false;

// Their frames are gone. A pause may be under way beside a mutator in native code.
void drop_stack_roots(ThreadRecord& self) {
  const platform::ProcessLock lock;
  for (const ThreadLink& link : self.mutators) {
    std::atomic_ref(link.mutator->top_rooted).store(nullptr, std::memory_order_relaxed);
    link.mutator->outlived_thread = true;
  }
}

// Running mutators come first: one in native code waits for a pause, which may be waiting for them.
// With none left, the record leaves its list.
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
  // The embedder's own destructors may yet use a mutator, so they get one round of the keys first.
  if (!std::exchange(self.is_ending, true) && watch_for_thread_exit(self)) return;
  while (MutatorState* const mutator = next_to_detach(self)) {
    mutator->heap->probes.hit(Probe::thread_ended_attached);
    detach(*mutator);
  }
}

// Early, so that this key's destructor comes before the embedder's.
[[gnu::constructor(101)]] void create_exit_key() {
  has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

// A thread that ends after a dlclose must not call into the unloaded code.
[[gnu::destructor(101)]] void delete_exit_key() {
  if (has_exit_key.exchange(false)) pthread_key_delete(exit_key);
}

}  // namespace

bool watch_for_thread_exit(ThreadRecord& self) {
  return has_exit_key && pthread_setspecific(exit_key, &self) == 0;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
