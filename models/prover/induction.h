#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/prover/search.h"
#include "models/prover/system.h"

namespace midden::models {

using FactNames = std::vector<std::string>;

// Shows that the goals hold at first, and that each step keeps them, given that
// they and the `known` facts held before it. If Z3 cannot, this says where it stopped.
std::optional<std::string> find_gap_in_induction(const System& system, const FactNames& goals,
                                                 const FactNames& known);

}  // namespace midden::models
