// Bounded search of a system's runs.

#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>

#include "models/prover/system.h"
#include "models/prover/trace.h"

namespace midden::models {

using StepNames = std::set<std::string>;

// A shortest run after which the fact is false, if Z3 finds one.
std::optional<Trace> find_violation(const System& system, const std::string& fact,
                                    std::size_t max_steps);

// The steps that Z3 finds in no run.
StepNames find_unreachable(const System& system, std::size_t max_steps);

}  // namespace midden::models
