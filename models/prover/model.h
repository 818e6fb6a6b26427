// A system, with what is claimed of it.

#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/prover/induction.h"
#include "models/prover/system.h"
#include "models/prover/trace.h"
#include "repro/scenario/scenario.h"

namespace midden::models {

// The part of a system that the real collector can be led through.
struct Staging {
  System system;
  std::function<repro::Scenario(const Trace&)> scenario_for;
};

// A deliberate mistake, which shows that a claim could have failed.
struct BrokenVariant {
  std::string name;
  std::string mistake;
  std::function<System()> system;
};

struct Theorem {
  std::string name;  // of a fact
  std::string statement;
  std::vector<std::string> assumptions;  // beyond the model's
  FactNames lemmas;                      // proved first, together
  std::vector<BrokenVariant> broken_variants;
};

struct Model {
  std::string name;
  std::vector<std::string> assumptions;
  System proved;
  System searched;  // each of its runs is one of `proved`
  std::optional<Staging> staging;
  std::size_t max_trace_steps;
  std::vector<Theorem> claims;
};

}  // namespace midden::models
