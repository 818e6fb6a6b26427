#pragma once

#include "models/prover/model.h"

namespace midden::models {

// The collector's own templates for pacing and promotion, run on symbolic numbers.
Model policy_model();

}  // namespace midden::models
