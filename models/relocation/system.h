// The relocation protocol as a transition system.

#pragma once

#include <set>

#include "models/prover/induction.h"
#include "models/relocation/vocabulary.h"

namespace midden::models {

// With any number of objects, addresses, slots and helpers.
System unbounded_relocation_system();
// With a few of each, and without the rules that are waived.
System small_relocation_system(const std::set<Rule>& waived);

FactNames relocation_lemmas();

}  // namespace midden::models
