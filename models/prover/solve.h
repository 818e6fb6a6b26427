// The one place where Z3 is asked a question.

#pragma once

#include <optional>

#include "models/prover/system.h"

namespace midden::models {

struct Solution {
  z3::check_result answer;
  std::optional<z3::model> model;  // present if the answer is sat
};

// Asks whether the formula is satisfiable. Z3 gives up after a fixed amount of work, not of time,
// so the answer does not depend on the machine's load.
Solution solve(const z3::expr& formula);

}  // namespace midden::models
