#pragma once

#include <optional>

#include "models/prover/system.h"

namespace midden::models {

struct Solution {
  z3::check_result answer;
  std::optional<z3::model> model;  // if the answer is sat
};

// Gives up after a fixed amount of work, so the answer does not depend on the machine's load.
Solution solve(const z3::expr& formula);

}  // namespace midden::models
