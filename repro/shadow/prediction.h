// What a cycle must leave, worked out from the shadow graph alone.

#pragma once

#include <span>

#include "repro/shadow/graph.h"

namespace midden::repro {

// Follows the weak order: gives every node its fate, clears the weak edges that must be cleared,
// and queues the finalizers that must be queued. A minor takes every old object for a root.
void predict(Graph& graph, const CycleHeading& cycle);

// Whether a root reaches the node, other than the one that `thread` asks through. Overwrites the
// nodes' fates.
bool is_retained(Graph& graph, const Node& node, std::uint32_t thread);

}  // namespace midden::repro
