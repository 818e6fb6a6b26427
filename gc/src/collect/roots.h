#pragma once

#include <array>
#include <atomic>

#include "collect/trace.h"
#include "heap_state.h"
#include "midden/inspect.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A root's name, if it has one, follows this.
inline const char* description_of(RootKind kind) {
  constexpr std::array descriptions{"a Rooted of mutator", "a Persistent", "a Pinned",
                                    "the root callback", "the finalizer queue"};
  return descriptions.at(static_cast<std::size_t>(kind));
}

// Inside a pause. Calls `visit(word, kind, name)`, which may rewrite the word, for each root that
// may refer to an object within `extent`. Pins come first.
template <class Visit>
void for_each_root(HeapState& heap, Extent extent, Visit visit) {
  heap.roots.for_each_handle(Hold::pinned, extent,
                             [&](Word& word) { visit(word, RootKind::pinned, ""); });
  heap.roots.for_each_handle(Hold::strong, extent,
                             [&](Word& word) { visit(word, RootKind::persistent, ""); });
  heap.roots.for_each_reported(
      [&](Word& word, const char* name) { visit(word, RootKind::callback, name); });
  for (MutatorState& mutator : heap.rendezvous.mutators()) {
    // A thread that ends in native code drops its roots without waiting for the pause.
    RootedNode* const top = std::atomic_ref(mutator.top_rooted).load(std::memory_order_relaxed);
    for (RootedNode* node = top; node != nullptr; node = node->below) {
      visit(node->word, RootKind::rooted, mutator.name.data());
    }
  }
  const HeapGeometry& geometry = heap.spaces.geometry();
  heap.finalizers.relocate_queued(extent, [&](Ref object) {
    Word word = encode(object.pointer(), geometry.encoding);
    visit(word, RootKind::finalizer_queue, "");
    return referent_of(geometry, word);
  });
}

// Reaches all that the roots hold and, in a minor, all that the remembered set does.
inline void trace_from_roots(HeapState& heap, Extent extent, Trace& trace, CycleLog& log) {
  for_each_root(heap, extent, [&](Word& word, RootKind kind, const char* /*name*/) {
    if (kind == RootKind::pinned) return trace.trace_pin(word);
    if (kind == RootKind::finalizer_queue) ++log.probes[Probe::finalizer_waited_a_cycle];
    trace.trace_root(word);
  });
  if (extent == Extent::young) {
    trace.trace_remembered(heap.instruments.any() ? Credit::counted : Credit::ignored);
  }
  trace.drain();
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
