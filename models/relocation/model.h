#pragma once

#include "models/prover/model.h"

namespace midden::models {

// The protocol by which a trace and a compaction move objects, with their slots and stable IDs.
Model relocation_model();

}  // namespace midden::models
