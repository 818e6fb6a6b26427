// A heap can be correct and still fat, or slow. All these require check_graph's notes.

#pragma once

#include <cstdint>

#include "repro/shadow/cycle_checks.h"

namespace midden::repro {

void check_memory(const FinishedCycle& cycle);
// It happens when it clearly pays, and only then.
void check_compaction(const FinishedCycle& cycle);
// `remembered_slots` bounds what barriers and earlier cycles left for a minor to visit.
void check_work(const FinishedCycle& cycle, std::uint64_t remembered_slots);

}  // namespace midden::repro
