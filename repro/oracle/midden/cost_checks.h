// A heap can be correct and still fat, or slow. All these require a GraphCheck's notes.

#pragma once

#include <cstdint>

#include "repro/oracle/midden/cycle_checks.h"

namespace midden::repro {

void check_memory(const FinishedCycle& cycle);
// It gains something, and a major does not leave a heap that is mostly sparse blocks.
void check_compaction(const FinishedCycle& cycle);
// `remembered_slots` bounds what barriers and earlier cycles left for a minor to visit.
void check_work(const FinishedCycle& cycle, std::uint64_t remembered_slots);

}  // namespace midden::repro
