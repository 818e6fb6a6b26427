// The promise that garbage is gone after a full collection.

#pragma once

#include "repro/oracle/safety/graph_check.h"

namespace midden::repro {

// What must be dead is gone, with its weak references, its ID and its destructor, and the
// finalizers that are due are queued. Requires Marking::follow_weak_order, and a finished walk.
void check_garbage_is_gone(const Graph& graph, const GraphCheck& walk, const HeapView& heap,
                           Promise promise);

void check_destructors_ran(const Graph& graph, Promise promise);

}  // namespace midden::repro
