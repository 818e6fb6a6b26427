// Holds real threads up at the collector's switch points, as change points do fibers.
//
// Waking a thread takes longer than most of a scenario's collections do. Left alone, a leader would
// finish each job before a helper came, and TSan would see nothing to compare.

#pragma once

#include "repro/scenario/scenario.h"

namespace midden::repro {

// For the threads that start from now on. Only the tsan flavour has the switch points.
void dawdle_by(const Schedule& schedule);

}  // namespace midden::repro
