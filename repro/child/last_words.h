// What a runner tells its launcher as it dies: where it was, and which probes had fired.

#pragma once

#include "midden/probes.h"

namespace midden::repro {

// `probes_so_far` must be safe in a signal handler. Where no sanitiser would print a stack trace,
// this arranges for one too.
void arrange_last_words(ProbeCounts (*probes_so_far)());

// For when the run is over, and its whole outcome is about to be handed over.
void cancel_last_words();

}  // namespace midden::repro
