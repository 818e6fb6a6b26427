#pragma once

#include "models/policy/state.h"

namespace midden::models {

// The policy's claims, and their lemmas.
Facts policy_facts(const Configuration& config, const PolicyState& state);

}  // namespace midden::models
