#pragma once

#include <cstddef>

#include "midden/probes.h"
#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// What the phases of one cycle write down as they go. Only the pause's leader touches it.
struct CycleLog {
  CycleStats stats;
  ProbeCounts probes;

  // For the pacer.
  std::size_t small_survivor_bytes = 0;
  std::size_t old_growth_bytes = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
