// The safety tier between cycles: it keeps the graph up to date with what the program does, and
// checks what the program is told.

#pragma once

#include <cstddef>

#include "repro/oracle/safety/graph.h"

namespace midden::repro {

void check_load(const Node& holder, std::size_t slot, RawWord word);

void note_finalizers_cancelled(Graph& graph, const Node& object, std::size_t count);
void note_finalizer_ran(Graph& graph, const Node& object, FinalizerToken token);
void check_queue_is_empty(const Graph& graph);

enum class IdRequest : std::uint8_t { peek, assign };
void note_id(Graph& graph, Node& object, IdValue id, IdRequest request);
// Gives the object that the ID should have found, or null.
Node* check_id_lookup(const Graph& graph, IdValue id, Reference found);

}  // namespace midden::repro
