// Proof that the check on when a major sweeps can fail.

#include "repro/oracle/midden/reclaim_check.h"

#include <gtest/gtest.h>

#include "repro/oracle/violation.h"

namespace midden::repro {
namespace {

constexpr HeapSettings settings{.lazy_sweep = 1};
enum class Pacer : std::uint8_t { at_ease, pressed };

// A major finds 64 dead bytes in the heap's one block. "none", or the invariant that is broken.
std::string major_leaving(std::size_t unswept_bytes, CycleCause cause,
                          Pacer pacer = Pacer::at_ease) {
  const Graph graph;
  HeapSnapshot heap;
  heap.pacer.spare_bytes = [](std::size_t used_bytes) { return used_bytes; };
  heap.pacer.is_pressed = [=](std::size_t, std::size_t) { return pacer == Pacer::pressed; };
  heap.claims.reclaimed_bytes = 64 - unswept_bytes;
  heap.claims.awaiting_sweep_bytes = unswept_bytes;
  heap.claims.heap.used_block_bytes = heap.claims.heap.backed_bytes = settings.block_bytes;
  const Recount count{.dead_old_small_bytes = 64,
                      .span_bytes = settings.block_bytes,
                      .spans = 1,
                      .peak_span_bytes = settings.block_bytes,
                      .peak_blocks = 1};
  try {
    ReclaimCheck().after_cycle({settings, graph, {1, CycleKind::major, cause}, heap, count});
  } catch (const Violation& violation) {
    return violation.invariant;
  }
  return "none";
}

TEST(ReclaimCheck, APacedMajorLeavesItsSweepUnlessThePacerIsPressed) {
  EXPECT_EQ(major_leaving(64, CycleCause::pacing), "none");
  EXPECT_EQ(major_leaving(48, CycleCause::pacing), "swept-too-soon");
  EXPECT_EQ(major_leaving(0, CycleCause::pacing, Pacer::pressed), "none");
}

TEST(ReclaimCheck, ARequestedMajorLeavesNone) {
  EXPECT_EQ(major_leaving(0, CycleCause::requested), "none");
  EXPECT_EQ(major_leaving(64, CycleCause::requested), "sweep-skipped");
}

}  // namespace
}  // namespace midden::repro
