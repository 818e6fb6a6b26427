// Attaches a mutator to its heap and its thread, and detaches it.

#pragma once

#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires a mutator that is new or has been forgotten (see thread_record.h). Leaves it running.
void attach(MutatorState& mutator);

// Call this on the mutator's own thread, with the mutator in any state. Leaves it forgotten.
void detach(MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
