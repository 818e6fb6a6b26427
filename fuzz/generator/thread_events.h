// Adds thread events to a scenario: forks, cancellations, and threads that exit while attached.
// These need real threads, so only the lanes that run real threads add them.

#pragma once

#include "fuzz/generator/random.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// Inserts one to three events at random positions.
void add_thread_events(repro::Scenario& scenario, Random& random);

// Adds a wait that outlasts one of the collector's timeouts. The result exceeds the fuzz budget.
void add_long_wait(repro::Scenario& scenario, Random& random);

}  // namespace midden::fuzz
