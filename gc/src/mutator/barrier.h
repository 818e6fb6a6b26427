#pragma once

#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Flushes the mutator's SlotBatch to the remembered set. A pause or a detach calls this.
void hand_over_batch(MutatorState& mutator);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
