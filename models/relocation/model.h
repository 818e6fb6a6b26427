// The relocation model: how tracing and compaction move objects, and how slots and IDs follow them.
//
//   vocabulary.h, state.h  the model's types and variables
//   protocol.h, rules.h    its steps, and the rules that each must keep
//   facts.h                the theorems and lemmas, as formulas
//   symbolic_logic.h       the types on which the protocol runs under Z3
//   system.cpp             turns the protocol and the facts into a System
//   model.cpp              the theorems in words, with their broken variants

#pragma once

#include "models/prover/model.h"
#include "models/relocation/rules.h"

namespace midden::models {

Model relocation_model();

// Builds the system for proofs, which has any number of objects, addresses, slots and helpers.
System unbounded_relocation_system();
// Builds a system for searches, which has only a few of each. It ignores the `waived` rules.
System small_relocation_system(const std::vector<Rule>& waived);

}  // namespace midden::models
