// Checks the promise that garbage is gone after a full collection.

#pragma once

#include "repro/oracle/safety/graph_check.h"

namespace midden::repro {

// Checks that each dead object is gone: weak references to it are cleared, its ID finds nothing,
// and its destructor has run. Also checks that each finalizer that is due has been queued. Requires
// that Marking::follow_weak_order() and the walk have both run.
void check_garbage_is_gone(const Graph& graph, const GraphCheck& walk, const HeapView& heap,
                           Promise promise);

void check_destructors_ran(const Graph& graph, Promise promise);

}  // namespace midden::repro
