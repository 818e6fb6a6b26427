// Chooses the `require` lines that keep a regression from going vacuous unnoticed.

#pragma once

#include <vector>

#include "midden/probes.h"
#include "repro/scenario/flavour.h"

namespace midden::repro {

// Of the probes that a failing run fired, the few that say most about it, and that should go on
// firing once the bug is fixed.
std::vector<Probe> telling_probes(const ProbeCounts& fired, Flavour flavour);

}  // namespace midden::repro
