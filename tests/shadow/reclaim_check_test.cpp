// Proof that the check on when a major sweeps can fail.

#include "repro/shadow/reclaim_check.h"

#include <gtest/gtest.h>

#include "repro/shadow/violation.h"

namespace midden::repro {
namespace {

constexpr HeapSettings roomy{.heap_limit_bytes = 1U << 24U, .lazy_sweep = 1};

// A major finds 64 dead bytes in the heap's one block. "none", or the invariant that is broken.
std::string major_leaving(std::size_t unswept_bytes, CycleCause cause,
                          const HeapSettings& settings = roomy) {
  const Graph graph(settings);
  HeapSighting heap;
  heap.claims.reclaimed_bytes = 64;
  heap.claims.awaiting_sweep_bytes = unswept_bytes;
  heap.claims.used_block_bytes = heap.claims.backed_bytes = settings.block_bytes;
  const Recount count{.dead_old_small_bytes = 64, .blocks = 1, .blocks_before_or_after = 1};
  try {
    ReclaimCheck().after_cycle({settings, graph, {1, CycleKind::major, cause}, heap, count});
  } catch (const Violation& violation) {
    return violation.invariant;
  }
  return "none";
}

TEST(ReclaimCheck, APacedMajorLeavesItsSweepUnlessRoomIsShort) {
  EXPECT_EQ(major_leaving(64, CycleCause::pacing), "none");
  EXPECT_EQ(major_leaving(48, CycleCause::pacing), "swept-too-soon");

  HeapSettings cramped = roomy;
  cramped.heap_limit_bytes = 4 * cramped.block_bytes;
  EXPECT_EQ(major_leaving(0, CycleCause::pacing, cramped), "none");
}

TEST(ReclaimCheck, ARequestedMajorLeavesNone) {
  EXPECT_EQ(major_leaving(0, CycleCause::requested), "none");
  EXPECT_EQ(major_leaving(64, CycleCause::requested), "sweep-skipped");
}

}  // namespace
}  // namespace midden::repro
