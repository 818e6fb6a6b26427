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

struct SearchBounds {
  std::size_t max_steps;
  StepNames excluded{};
};

// A shortest run after which the fact is false, if Z3 finds one.
std::optional<Trace> find_violation(const System& system, const std::string& fact,
                                    const SearchBounds& bounds);

// The steps, other than the excluded, that Z3 finds in no run.
StepNames find_unreachable(const System& system, const SearchBounds& bounds);

}  // namespace midden::models
