#include "repro/oracle/promises/reclamation.h"

#include <fmt/core.h>

#include "repro/oracle/violation.h"

namespace midden::repro {

void check_garbage_is_gone(const Graph& graph, const GraphCheck& walk, const HeapView& heap,
                           Promise promise) {
  for (const Node* const node : graph.nodes) {
    if (node->seen_as == 0) continue;
    const Node* const referent = is_weak(node->form.kind) ? node->edges[key_slot].node : nullptr;
    if (referent != nullptr && referent->fate == Fate::dead && !node->seen_cleared)
      walk.fail_at(*node, promise, "weak-not-cleared", "nothing else reaches that object");
    if (node->fate == Fate::dead && node->holder == nullptr) {
      violated(promise, "id-outlived-object", node->space,
               {fmt::format("nothing reaches {}, and its ID still finds it", describe(*node))});
    }
  }
  for (const auto& [token, registration] : graph.finalizers) {
    if (!registration.due || registration.seen_queued) continue;
    violated(promise, "finalizer-not-queued", "",
             {fmt::format("nothing reaches {}, and its finalizer is not queued",
                          describe(*registration.object))});
  }
  if (const std::optional<Stray> stray = heap.find_stray()) {
    violated(promise, "garbage-retained", stray->space,
             {fmt::format("nothing reaches the {}, and it is still there", stray->description)});
  }
  check_destructors_ran(graph, promise);
}

void check_destructors_ran(const Graph& graph, Promise promise) {
  for (const Node* const node : graph.nodes) {
    if (node->fate != Fate::dead || !has_destructor(node->form.kind) || node->destroyed) continue;
    violated(promise, "destructor-skipped", "",
             {fmt::format("{} is gone, and its destructor never ran", describe(*node))});
  }
}

}  // namespace midden::repro
