// Turns runs of the policy model into scenarios.

#pragma once

#include "models/prover/model.h"

namespace midden::models {

// Narrows a policy system to the runs that a scenario can dictate: one thread, a nursery of one
// block, objects of one size, and a heap limit that is far away.
Staging stageable(System system);

}  // namespace midden::models
