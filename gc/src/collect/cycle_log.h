#pragma once

#include <algorithm>
#include <cstddef>

#include "collect/mark_stack.h"
#include "heap/block_table.h"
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
  std::size_t early_growth_bytes = 0;

  void count_scratch(MarkStack::Usage usage) {
    stats.scratch_bytes = std::max(stats.scratch_bytes, usage.scratch_bytes);
    probes[Probe::mark_stack_overflow] += usage.spills;
  }

  // For a span that turns old where it stands.
  void count_growth(BlockKind kind, std::size_t span_bytes) {
    const bool early = kind == BlockKind::small && stats.promotion != Promotion::copying;
    (early ? early_growth_bytes : old_growth_bytes) += span_bytes;
  }
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
