#pragma once

#include "midden/internal/mutator_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Adds a listener for each instrument that the heap's Config turns on. Throws std::invalid_argument
// if the trace file cannot be opened.
void install_instruments(HeapState& heap);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
