#pragma once

#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Moves what is in the mutator's batch to the remembered set, for a pause or a detach.
void hand_over_batch(MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
