// The policy model. It runs the collector's own pacing and promotion templates on symbolic numbers.
//
//   state.h         the model's parameters and variables
//   steps.cpp       the transitions: allocations and cycles
//   facts.cpp       the theorems and lemmas, as formulas
//   model.cpp       the theorems in words, with their lemmas and broken variants
//   replayable.cpp  turns a counterexample into a scenario

#pragma once

#include "models/policy/state.h"
#include "models/prover/model.h"

namespace midden::models {

Model policy_model();

// Builds the sound system by default, or else the broken variant that has this name.
System policy_system(const std::string& broken_variant = "");

Facts policy_facts(const Configuration& config, const PolicyState& state);

// Narrows a policy system to the runs that a scenario can reproduce. Those have one thread, a
// nursery of one block, objects of one size, no major, and a heap limit that is far away.
ReplayableSystem replayable_part_of(System system);

}  // namespace midden::models
