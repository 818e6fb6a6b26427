#include "repro/oracle/safety/program_check.h"

#include "repro/oracle/violation.h"

namespace midden::repro {

void check_load(const Node& holder, std::size_t slot, RawWord word) {
  const RawWord expected = word_of(holder.edges[slot]);
  violated_if(word != expected, Promise::integrity, "wrong-read", holder.space,
              "{} slot {} should hold {:#x}, and gave {:#x}", holder, slot, expected, word);
}

void note_finalizers_cancelled(Graph& graph, const Node& object, std::size_t count) {
  const std::size_t registered = std::erase_if(graph.finalizers, [&](const auto& entry) {
    return entry.second.object == &object && !entry.second.queued;
  });
  violated_if(registered != count, Promise::finalization, "wrong-cancel", object.space,
              "{} had {} finalizers, and {} were cancelled", object, registered, count);
}

void note_finalizer_ran(Graph& graph, const Node& object, FinalizerToken token) {
  const auto known = graph.finalizers.extract(token);
  violated_if(!known || !known.mapped().queued || known.mapped().object != &object,
              Promise::finalization, "wrong-finalizer", "",
              "a finalizer ran for {}, for which it was not queued", object);
}

void check_queue_is_empty(const Graph& graph) {
  for (const auto& [token, entry] : graph.finalizers) {
    violated_if(entry.queued, Promise::finalization, "finalizer-not-run", "",
                "the queue was drained, and the finalizer of {} did not run", *entry.object);
  }
}

void note_id(Graph& graph, Node& object, IdValue id, IdRequest request) {
  if (id == object.id) return;
  violated_if(request == IdRequest::peek || object.id != IdValue{}, Promise::identity, "changed-id",
              object.space, "{} has another ID than it had", object);
  violated_if(!graph.ids.emplace(id, &object).second, Promise::identity, "reused-id", "",
              "{} got an ID that another object has had", object);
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
