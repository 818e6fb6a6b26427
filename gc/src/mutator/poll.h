// What a mutator does at a safepoint before it goes on: wait for a fork, stop for a pause, run a
// deferred cycle, and tell the listeners.

#pragma once

#include <cstddef>

#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// The counterpart of poll(), for an allocation of this size.
void pass_allocation_safepoint(MutatorState& mutator, std::size_t bytes);

// For the safepoints that neither allocate nor poll. Listeners hear of them as polls.
void pass_other_safepoint(MutatorState& mutator);

// For those that might otherwise return without stopping. Listeners do not hear of them.
void serve_requests(MutatorState& mutator);

// Has the mutator's next safepoint outside no-collection scopes run whatever cycle is due then.
void defer_cycle(MutatorState& mutator);
void run_deferred_cycle(MutatorState& mutator);

// Runs the cycle that is due, if one is. Says whether this mutator led it.
bool collect_if_due(MutatorState& mutator);

// Notes which thread uses the mutator now, and aborts if it has been forgotten.
void require_attached(MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
