#include "repro/oracle/safety/program_check.h"

#include <fmt/core.h>

#include "repro/oracle/violation.h"

namespace midden::repro {

void check_load(const Node& holder, std::size_t slot, RawWord word) {
  const RawWord expected = word_of(holder.edges[slot]);
  if (word == expected) return;
  violated(Promise::integrity, "wrong-read", holder.space,
           {fmt::format("{} slot {} should hold {:#x}, and gave {:#x}", describe(holder), slot,
                        expected, word)});
}

void note_finalizers_cancelled(Graph& graph, const Node& object, std::size_t count) {
  const std::size_t registered = std::erase_if(graph.finalizers, [&](const auto& entry) {
    return entry.second.object == &object && !entry.second.queued;
  });
  if (registered == count) return;
  violated(Promise::finalization, "wrong-cancel", object.space,
           {fmt::format("{} had {} finalizers, and {} were cancelled", describe(object), registered,
                        count)});
}

void note_finalizer_ran(Graph& graph, const Node& object, FinalizerToken token) {
  const auto known = graph.finalizers.find(token);
  if (known == graph.finalizers.end() || !known->second.queued || known->second.object != &object) {
    violated(
        Promise::finalization, "wrong-finalizer", "",
        {fmt::format("a finalizer ran for {}, for which it was not queued", describe(object))});
  }
  graph.finalizers.erase(known);
}

void check_queue_is_empty(const Graph& graph) {
  for (const auto& [token, registration] : graph.finalizers) {
    if (!registration.queued) continue;
    violated(Promise::finalization, "finalizer-not-run", "",
             {fmt::format("the queue was drained, and the finalizer of {} did not run",
                          describe(*registration.object))});
  }
}

void note_id(Graph& graph, Node& object, IdValue id, IdRequest request) {
  if (id == object.id) return;
  if (request == IdRequest::peek || object.id != IdValue{}) {
    violated(Promise::identity, "changed-id", object.space,
             {fmt::format("{} has another ID than it had", describe(object))});
  }
  if (!graph.ids.emplace(id, &object).second) {
    violated(Promise::identity, "reused-id", "",
             {fmt::format("{} got an ID that another object has had", describe(object))});
  }
  object.id = id;
}

Node* check_id_lookup(const Graph& graph, IdValue id, Reference found) {
  const auto known = graph.ids.find(id);
  const Value expected{known != graph.ids.end() ? known->second : nullptr};
  if (found == word_of(expected)) return expected.node;
  violated(Promise::identity, expected.node != nullptr ? "lost-id" : "id-outlived-object", "lookup",
           {fmt::format("an ID should find {:#x}, and finds {:#x}", word_of(expected), found)});
}

}  // namespace midden::repro
