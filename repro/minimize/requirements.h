// Chooses the `require` lines of a minimised scenario. They make the case vacuous if it ever stops
// reaching the situation that showed its bug.

#pragma once

#include <vector>

#include "midden/probes.h"
#include "repro/scenario/flavour.h"
#include "repro/scenario/outcome.h"

namespace midden::repro {

ProbeCounts probes_fired_by(const Outcome& outcome);

// Picks, from the probes that a failing run fired, the few that say most about it and that should
// still fire once the bug is fixed.
std::vector<Probe> telling_probes(const ProbeCounts& fired, Flavour flavour);

}  // namespace midden::repro
