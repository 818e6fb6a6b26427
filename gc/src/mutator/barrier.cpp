// The write barriers' slow paths.
//
// Setting a slot's bit takes an atomic operation, which would wait for the store to that slot and
// so for its cache miss. Slots are therefore gathered in a batch, which lets their misses overlap.

#include "mutator/barrier.h"

#include <span>
#include <utility>

#include "midden/member.h"
#include "mutator/heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

[[gnu::noinline]] void record_batch(MutatorState& mutator, Probe occasion) {
  SlotBatch& batch = mutator.batch;
  ProbeCounts& probes = mutator.unpublished_probes;
  if (batch.capacity > 1) ++probes[occasion];
  const std::span slots = std::span(batch.slots).first(std::exchange(batch.size, 0));
  probes[Probe::slot_remembered] += mutator.heap->remembered.add_slots(slots, probes);
}

}  // namespace

void remember_slot(MutatorState& mutator, const Word& slot) {
  // Prefetch the slot, because the store requests its cache line only after all earlier stores
  // finish.
  __builtin_prefetch(&slot, 1);
  SlotBatch& batch = mutator.batch;
  batch.slots[batch.size++] = &slot;
  if (batch.size == batch.capacity) record_batch(mutator, Probe::barrier_batch_filled);
}

void hand_over_batch(MutatorState& mutator) {
  if (mutator.batch.size != 0) record_batch(mutator, Probe::barrier_batch_handed_over);
}

void remember_owner(MutatorState& mutator, const void* owner) {
  MIDDEN_ASSERT(mutator.is_running(), "only a running mutator writes to the heap");
  ProbeCounts& probes = mutator.unpublished_probes;
  probes[Probe::owner_remembered] += mutator.heap->remembered.add_owner(Ref(owner), probes);
}

// Copies word by word, because memmove may tear a slot that another thread is reading.
void copy_slots(MutatorState& mutator, Word* to, const Word* from, std::size_t count) {
  MIDDEN_ASSERT(mutator.is_running(), "only a running mutator writes to the heap");
  if (count == 0) return;
  if (address_of(to) <= address_of(from)) {
    for (std::size_t i = 0; i != count; ++i) store_slot(to[i], load_slot(from[i]));
  } else {
    for (std::size_t i = count; i-- != 0;) store_slot(to[i], load_slot(from[i]));
  }

  MIDDEN_ASSERT(mutator.geometry.contains(address_of(to)),
                "a Member or an owner lies in its mutator's heap");
  if (mutator.barrier.is_young(address_of(to))) return;
  for (const Word& slot : std::span(to, count)) {
    if (!barrier_records_word(mutator, load_slot(slot))) continue;
    ++mutator.unpublished_probes[Probe::bulk_copy_remembered];
    remember_slot(mutator, slot);
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
