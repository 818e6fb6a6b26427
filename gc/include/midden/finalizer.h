// A finalizer is a function that runs after its object has become unreachable.
//
//   if (!midden::add_finalizer(mutator, file, close_file, nullptr)) return out_of_memory();
//   ...
//   midden::run_finalizers(mutator);  // from the event loop, say
//
// A collection only queues finalizers, and the queue keeps their objects alive. Each finalizer runs
// at most once, in no specified order, when a mutator calls run_finalizers.
//
// A finalizer may allocate, collect, add finalizers or resurrect its object. midden/weak.h says
// when weak references are cleared.

#pragma once

#include <cstddef>

#include "midden/mutator.h"
#include "midden/rooted.h"

namespace midden::inline MIDDEN_FLAVOUR {

using Finalizer = void (*)(Mutator& mutator, Handle<void*> object, void* data);

// Registers a finalizer; an object may have several. Returns false if there is no memory for its
// record. Queueing it later needs no more memory.
[[nodiscard]] bool add_finalizer(Mutator& mutator, void* object, Finalizer finalizer, void* data);

// Cancels the object's finalizers that are not yet queued, and returns how many it cancelled.
std::size_t cancel_finalizers(Mutator& mutator, const void* object);

// Safepoint. Runs finalizers until the queue is empty, and returns how many ran. If one throws, the
// rest stay queued. A call from inside a finalizer runs none.
std::size_t run_finalizers(Mutator& mutator);

// Queues every finalizer, even if its object is reachable. Destroying a heap runs no finalizers, so
// to run them at exit, call this and then run_finalizers.
void queue_all_finalizers(Mutator& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR
