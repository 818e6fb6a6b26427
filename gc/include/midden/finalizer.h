// Code that runs after an object has become unreachable.
//
//   if (!midden::add_finalizer(mutator, file, close_file, nullptr)) return out_of_memory();
//   ...
//   midden::run_finalizers(mutator);  // from the event loop, say
//
// A collection only queues finalizers; the queue keeps their objects, and all they reach, intact.
// Each runs at most once, when a mutator drains the queue, and may allocate, collect, register
// finalizers or resurrect its object. Their order is not specified. midden/weak.h says when weak
// references are cleared.

#pragma once

#include <cstddef>

#include "midden/mutator.h"
#include "midden/rooted.h"

namespace midden::inline MIDDEN_FLAVOUR {

using Finalizer = void (*)(Mutator& mutator, Handle<void*> object, void* data);

// An object may have several. False if the bookkeeping cannot be allocated; once it is, no
// collection needs more.
[[nodiscard]] bool add_finalizer(Mutator& mutator, void* object, Finalizer finalizer, void* data);

// Cancels those of the object's finalizers that are not queued yet, and says how many.
std::size_t cancel_finalizers(Mutator& mutator, const void* object);

// Safepoint. Runs queued finalizers until there is none, and says how many. If one throws, the rest
// stay queued. Inside a finalizer it runs none, and leaves them to the outer call.
std::size_t run_finalizers(Mutator& mutator);

// Queues the finalizers of reachable objects too. A heap's teardown runs none, so a runtime that
// wants them run at exit calls this and then run_finalizers.
void queue_all_finalizers(Mutator& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR
