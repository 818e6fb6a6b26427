// What a mutator does at a safepoint before it goes on: stop for a pause, and collect for zeal.

#pragma once

#include <cstddef>

#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// The counterpart of poll(), for an allocation of this size.
void pass_allocation_safepoint(MutatorState& mutator, std::size_t bytes);

// For the safepoints that neither allocate nor poll. Zeal counts them as polls.
void pass_other_safepoint(MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
