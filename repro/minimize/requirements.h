// Chooses the `require` lines that keep a regression from going vacuous unnoticed.

#pragma once

#include <vector>

#include "midden/probes.h"
#include "repro/scenario/flavour.h"
#include "repro/scenario/outcome.h"

namespace midden::repro {

ProbeCounts probes_fired_by(const Outcome& outcome);

// Of the probes that a failing run fired, the few that say most about it, and that should go on
// firing once the bug is fixed.
std::vector<Probe> telling_probes(const ProbeCounts& fired, Flavour flavour);

}  // namespace midden::repro
