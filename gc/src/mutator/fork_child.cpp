#include "mutator/fork_child.h"

#include "mutator/heap_state.h"
#include "mutator/thread_record.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Returns whether the address is on a missing thread's stack, which the child may reuse for its
// next thread.
bool is_on_reusable_stack(const void* address) {
  // NOLINTNEXTLINE(readability-use-anyofallof): a List is no standard range.
  for (const ThreadRecord& thread : ThreadRecord::all()) {
    if (thread.reusable_stack && thread.reusable_stack->contains(address)) return true;
  }
  return false;
}

// Returns whether a missing thread's Rooteds stay valid in the child. The main thread's do, because
// its stack is never reused.
bool keeps_its_roots(const MutatorState& mutator) {
  const ThreadRecord* const thread = mutator.thread.glance();
  return (thread == nullptr || (thread->reusable_stack && thread->reusable_stack->empty())) &&
         !is_on_reusable_stack(&mutator);
}

// Tidies an allocation that the fork interrupted. The object is garbage, but it needs a header so
// that the heap can be walked, and its destructor must not run.
void abandon_allocation(HeapState& heap, MutatorState& mutator) {
  if (const Type* const type = mutator.unstamped.type) {
    if (type->destroy != nullptr)
      heap.spaces.destructible.clear(mutator.unstamped.allocation.start);
    mutator.unstamped.stamp();
  }
  if (mutator.constructor_depth != 0) heap.spaces.destructible.clear(mutator.last_non_moving);
}

// The fork may have caught this mutator between a store and its write barrier. So the next cycle
// must be a major, which does not use the remembered set.
void force_next_major(HeapState& heap, MutatorState& mutator) {
  heap.probes.hit(Probe::fork_left_mutator_running);
  heap.remembered_set_is_suspect = true;
  SlotBatch& batch = mutator.batch;
  if (batch.size != 0 && batch.slots[batch.size - 1] == nullptr) --batch.size;
}

void drop_mutator(HeapState& heap, MutatorState& mutator) {
  if (!is_at_rest(heap, mutator) || mutator.no_collection_depth != 0) {
    force_next_major(heap, mutator);
  }
  abandon_allocation(heap, mutator);
  heap.allocator.publish(mutator);
  if (!mutator.outlived_thread) heap.probes.hit(Probe::mutator_lost_to_fork);
  if (!keeps_its_roots(mutator)) return mutator.unlink();

  disown(mutator);
  mutator.outlived_thread = mutator.in_native = true;
  mutator.asleep = false;
  mutator.no_collection_depth = mutator.constructor_depth = 0;
  mutator.status.fetch_or(MutatorState::stopped, std::memory_order_relaxed);
}

}  // namespace

bool is_own(const MutatorState& mutator) {
  return mutator.thread.glance() == &ThreadRecord::current();
}

bool is_at_rest(const HeapState& heap, const MutatorState& mutator) {
  const ThreadRecord* const thread = mutator.thread.glance();
  return (mutator.status.glance() & MutatorState::stopped) != 0 ||
         heap.safepoint.leader() == &mutator ||
         (thread != nullptr && thread->waits_for_process_lock);
}

void drop_missing_threads_from(HeapState& heap) {
  Safepoint& safepoint = heap.safepoint;
  const MutatorState* const leader = safepoint.leader();
  const bool leads = leader != nullptr && is_own(*leader);
  heap.lost_to_fork = !leads && safepoint.working_leader() != nullptr;
  if (heap.lost_to_fork) heap.roots.reset_lock_in_child();
  if (!ThreadRecord::all().empty()) heap.roots.orphan_if(is_on_reusable_stack);
  heap.assists.sweeper.forget_waiters();
  safepoint.forget_waiters();

  if (heap.lost_to_fork) {
    while (MutatorState* const mutator = safepoint.mutators().pop_front()) forget(*mutator);
    return;
  }
  safepoint.mutators().for_each([&](MutatorState& mutator) {
    if (!is_own(mutator)) drop_mutator(heap, mutator);
  });
  safepoint.restart_in_child(leads);
}

void forget_missing_threads() {
  while (ThreadRecord* const thread = ThreadRecord::all().pop_front()) {
    while (const ThreadLink* const link = thread->mutators.pop_front()) forget(*link->mutator);
  }
  ThreadRecord& self = ThreadRecord::current();
  if (self.is_listed) ThreadRecord::all().push_back(self);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
