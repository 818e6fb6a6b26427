#pragma once

#include <array>
#include <atomic>

#include "heap/finalizer_table.h"
#include "heap/root_registry.h"
#include "midden/inspect.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Returns the phrase that a report prints before the root's name.
inline const char* description_of(RootKind kind) {
  constexpr std::array descriptions{"a Rooted of mutator", "a Persistent", "a Pinned",
                                    "the root callback", "the finalizer queue"};
  return descriptions.at(static_cast<std::size_t>(kind));
}

// All of a heap's roots. Requires a pause.
struct RootSet {
  // Calls `visit(word, kind, name)` for each root that may refer to an object within `extent`.
  // `visit` may rewrite the word. Pins come first.
  template <class Visit>
  void for_each(Extent extent, Visit visit) const {
    registry.for_each_handle(Hold::pinned, extent,
                             [&](Word& word) { visit(word, RootKind::pinned, ""); });
    registry.for_each_handle(Hold::strong, extent,
                             [&](Word& word) { visit(word, RootKind::persistent, ""); });
    registry.for_each_reported(
        [&](Word& word, const char* name) { visit(word, RootKind::callback, name); });
    for (MutatorState& mutator : mutators) {
      // The load is atomic because a thread that exits in native code clears its roots during a
      // pause.
      RootedNode* const top = std::atomic_ref(mutator.top_rooted).load(std::memory_order_relaxed);
      for (RootedNode* node = top; node != nullptr; node = node->below) {
        visit(node->word, RootKind::rooted, mutator.name.data());
      }
    }
    finalizers.relocate_queued(extent, [&](Ref object) {
      Word word = encode(object.pointer(), geometry.encoding);
      visit(word, RootKind::finalizer_queue, "");
      return referent_of(geometry, word);
    });
  }

  const HeapGeometry& geometry;
  RootRegistry& registry;
  List<MutatorState>& mutators;
  FinalizerTable& finalizers;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
