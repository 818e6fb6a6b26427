// How a mutator joins its heap and its thread, and leaves them.

#pragma once

#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// The mutator is new, or was forgotten. It is then running.
void attach(MutatorState& mutator);

// From any state, on the mutator's own thread. It is then forgotten.
void detach(MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
