// Makes a runner that crashes tell its launcher where it was, and which probes had fired.

#pragma once

#include "midden/probes.h"

namespace midden::repro {

// `probes_so_far` must be safe in a signal handler. In a build with no sanitiser, this also makes a
// crash print a stack trace.
void arrange_last_words(ProbeCounts (*probes_so_far)());

// Call this when the run is over, before printing its full outcome.
void cancel_last_words();

}  // namespace midden::repro
