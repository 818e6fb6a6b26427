// What a cycle must leave, worked out from the shadow graph alone.

#pragma once

#include <span>

#include "repro/shadow/graph.h"

namespace midden::repro {

// Follows the weak order: gives every node its fate, clears the weak edges that must be cleared,
// and queues the finalizers that must be queued. A minor takes every old object for a root.
void predict(Graph& graph, const CycleHeading& cycle);

// Gives every node the fate that the first step of that order would, and changes nothing else.
void find_garbage(Graph& graph, const CycleHeading& cycle);
// What an untraced promotion does with those fates.
void spare_all(Graph& graph);

// Whether a root reaches the node, other than the one that `thread` asks through. Overwrites the
// nodes' fates.
bool is_retained(Graph& graph, const Node& node, std::uint32_t thread);

}  // namespace midden::repro
