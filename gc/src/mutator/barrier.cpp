// The barriers' slow paths.

#include "heap_state.h"
#include "midden/member.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

void remember_slot(MutatorState& mutator, const Word& slot) {
  ProbeCounts& probes = mutator.unpublished_probes;
  if (mutator.heap->remembered.add_slot(slot, probes)) ++probes[Probe::slot_remembered];
}

void remember_owner(MutatorState& mutator, const void* owner) {
  MIDDEN_ASSERT(mutator.is_running(), "only a running mutator writes to the heap");
  ProbeCounts& probes = mutator.unpublished_probes;
  if (mutator.heap->remembered.add_owner(Ref(owner), probes)) ++probes[Probe::owner_remembered];
}

// Copies word by word, as memmove may tear a slot that another thread is reading.
void copy_slots(MutatorState& mutator, Word* to, const Word* from, std::size_t count) {
  MIDDEN_ASSERT(mutator.is_running(), "only a running mutator writes to the heap");
  if (count == 0) return;
  if (address_of(to) <= address_of(from)) {
    for (std::size_t i = 0; i != count; ++i) store_slot(to[i], load_slot(from[i]));
  } else {
    for (std::size_t i = count; i-- != 0;) store_slot(to[i], load_slot(from[i]));
  }

  if (mutator.geometry.is_young(address_of(to))) return;
  for (const Word& slot : std::span(to, count)) {
    if (!mutator.geometry.refers_to_young(load_slot(slot))) continue;
    ++mutator.unpublished_probes[Probe::bulk_copy_remembered];
    remember_slot(mutator, slot);
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
