#pragma once

#include "repro/shadow/graph.h"

namespace midden::repro {

// Walks the real heap and the predicted graph side by side, from the roots, and requires that they
// are the same graph and that the heap holds nothing else. Notes in each surviving node where its
// object is now.
void check_graph(Graph& graph, const CycleHeading& cycle, const HeapSighting& heap);

}  // namespace midden::repro
