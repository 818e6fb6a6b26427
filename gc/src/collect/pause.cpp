#include "collect/pause.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

Pause::Pause(MutatorState& leader, PhaseClock& clock) : leader_(leader), clock_(clock) {
  MIDDEN_CHECK(leader.is_running() && leader.no_collection_depth == 0,
               "only a running mutator outside no-collection scopes stops the world");
  HeapState& heap = *leader.heap;
  if (!heap.rendezvous.try_stop_world(leader)) return;
  leader.leads_pause = true;

  clock.enter(Phase::root_publication);
  for (MutatorState& mutator : heap.rendezvous.mutators()) {
    if (mutator.buffer_start != 0) ++allocating_mutators_;
    heap.allocator.publish(mutator);
  }
  if (heap.inspector != nullptr) heap.inspector->on_world_stopped(*leader.owner);
}

Pause::~Pause() {
  if (!began()) return;
  HeapState& heap = *leader_.heap;
  clock_.enter(Phase::resume);
  if (heap.inspector != nullptr) heap.inspector->before_resume();
  leader_.leads_pause = false;
  heap.rendezvous.resume_world(leader_);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
