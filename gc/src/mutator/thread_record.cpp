#include "mutator/thread_record.h"

#include "mutator/thread_exit.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Requires the ProcessLock.
void list_current_thread(ThreadRecord& self) {
  if (self.is_listed) return;
  // List the record only if the exit handler will remove it. Otherwise the list would end up
  // pointing at freed storage.
  self.is_listed = watch_for_thread_exit(self);
  if (self.is_listed) ThreadRecord::all().push_back(self);
}

// Returns what adopt() should return, or nullopt while the mutator's exiting thread is detaching
// it.
std::optional<bool> try_adopt(MutatorState& mutator, ThreadRecord& self) {
  const platform::ProcessLock lock;
  const ThreadRecord* const owner = mutator.thread.get_exclusive();
  if (owner != nullptr && owner->being_detached == &mutator) return std::nullopt;
  if (mutator.forgotten) return false;
  disown(mutator);
  list_current_thread(self);
  if (!self.is_listed) return true;
  self.mutators.push_back(mutator.thread_link);
  mutator.thread.set_exclusive(&self);
  return true;
}

}  // namespace

ThreadRecord& ThreadRecord::current() {
  thread_local ThreadRecord record;
  return record;
}

List<ThreadRecord>& ThreadRecord::all() {
  static List<ThreadRecord> records;
  return records;
}

void record_current_thread() {
  ThreadRecord& self = ThreadRecord::current();
  if (self.is_listed || platform::hooks() != nullptr) return;
  const platform::ProcessLock lock;
  list_current_thread(self);
}

bool adopt(MutatorState& mutator) {
  ThreadRecord& self = ThreadRecord::current();
  if (mutator.thread.glance() == &self || platform::hooks() != nullptr) return true;
  for (platform::Spinner spinner;; spinner.wait()) {
    if (const std::optional<bool> adopted = try_adopt(mutator, self)) return *adopted;
  }
}

void disown(MutatorState& mutator) {
  mutator.thread_link.unlink();
  mutator.thread.set_exclusive(nullptr);
}

void forget(MutatorState& mutator) {
  disown(mutator);
  mutator.forgotten = mutator.outlived_thread = true;
  mutator.top_rooted = nullptr;
  // Send any further allocation or poll to the slow path, which reports the misuse.
  mutator.tlab = {};
  mutator.close_fast_path();
  mutator.status.set_exclusive(MutatorState::stopped);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
