// Proof by induction over a system's steps.

#pragma once

#include <optional>

#include "models/prover/system.h"

namespace midden::models {

// Tries to prove that the goals hold in every reachable state. They must hold initially, and each
// step must preserve them, given that all the goals and the `known` facts held before the step.
// Returns nothing if the proof succeeds. Otherwise, says which goal failed and at which step.
std::optional<std::string> find_gap_in_induction(const System& system, const FactNames& goals,
                                                 const FactNames& known);

}  // namespace midden::models
