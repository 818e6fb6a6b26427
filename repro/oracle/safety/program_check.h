// The safety tier's work between cycles. These functions update the graph as the program acts, and
// check each answer that the collector gives the program.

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
// Returns the object that the ID should find, or null if it should find none.
Node* check_id_lookup(const Graph& graph, IdValue id, Reference found);

}  // namespace midden::repro
