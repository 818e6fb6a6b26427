// Forks, cancellations and threads that end attached. Only real threads can do these, so only their
// lanes add them.

#pragma once

#include "fuzz/generator/random.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// Adds one to three, each between any two steps.
void add_thread_events(repro::Scenario& scenario, Random& random);

// Adds a wait that outlasts one of the collector's timeouts. It is too dear for the fuzz budget.
void add_long_wait(repro::Scenario& scenario, Random& random);

}  // namespace midden::fuzz
