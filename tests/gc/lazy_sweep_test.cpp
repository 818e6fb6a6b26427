// What a paced cycle leaves for later, and who then does it.

#include <gtest/gtest.h>

#include "support.h"

namespace midden::test {
namespace {

constexpr std::size_t dead_nodes = 100'000;

Config roomy(bool lazy) {
  Config config = small_config();
  config.heap_limit_bytes = 64 * mib;
  config.initial_nursery_bytes = config.min_nursery_bytes = config.max_nursery_bytes = 256 * kib;
  config.min_old_growth_bytes = 8 * mib;
  config.range_blocks = 4;
  config.lazy_sweep = lazy;
  return config;
}

// Leaves many dead old blocks, and has the pacer start a major.
CycleStats paced_major(Runtime& runtime) {
  {
    const Rooted<Node*> list(runtime.mutator, make_list(runtime.mutator, dead_nodes));
    runtime.major();
  }
  runtime.mutator.add_external_bytes(16 * mib);
  while (runtime.last_cycle.cause == Cause::requested) runtime.node(0);
  runtime.heap.remove_external_bytes(16 * mib);
  EXPECT_EQ(runtime.last_cycle.kind, Collection::major);
  return runtime.last_cycle;
}

TEST(LazySweep, AllocationFinishesItWithinHalfOfTheNursery) {
  Runtime runtime(roomy(true));
  const CycleStats major = paced_major(runtime);
  EXPECT_EQ(major.awaiting_sweep_bytes, dead_nodes * node_bytes);
  EXPECT_GE(major.heap.used_block_bytes, dead_nodes * node_bytes);
  EXPECT_EQ(major.returned_bytes, 0U);

  for (std::size_t i = 0; i != 128 * kib / node_bytes; ++i) runtime.node(0);
  const HeapStats after = runtime.mutator.heap_stats();
  EXPECT_LE(after.used_block_bytes, 140 * kib);
  EXPECT_LE(after.backed_bytes, 2 * major.heap.nursery_budget_bytes);

  const CycleStats next = runtime.minor();
  EXPECT_EQ(next.number, major.number + 1);
  EXPECT_EQ(next.lazily_reclaimed_bytes, major.awaiting_sweep_bytes);
  EXPECT_GE(next.lazily_returned_bytes, major.heap.backed_bytes - after.backed_bytes);
  EXPECT_EQ(runtime.count(Probe::pause_began_mid_sweep), 0U);
}

TEST(LazySweep, TheNextCycleFinishesWhatIsLeft) {
  Runtime runtime(roomy(true));
  const CycleStats major = paced_major(runtime);
  const CycleStats next = runtime.minor();
  EXPECT_EQ(runtime.count(Probe::pause_began_mid_sweep), 1U);
  EXPECT_EQ(next.lazily_reclaimed_bytes, major.awaiting_sweep_bytes);
  EXPECT_EQ(next.heap.used_block_bytes, 0U);
}

TEST(LazySweep, CanBeSwitchedOff) {
  Runtime runtime(roomy(false));
  const CycleStats major = paced_major(runtime);
  EXPECT_EQ(major.awaiting_sweep_bytes, 0U);
  EXPECT_GE(major.reclaimed_bytes, dead_nodes * node_bytes);
  EXPECT_EQ(major.heap.used_block_bytes, 0U);
  EXPECT_NE(major.returned_bytes, 0U);
}

TEST(LazySweep, IsNotLeftByAHeapThatIsShortOfRoom) {
  Config config = roomy(true);
  config.heap_limit_bytes = 8 * mib;
  Runtime runtime(config);
  EXPECT_EQ(paced_major(runtime).awaiting_sweep_bytes, 0U);
}

}  // namespace
}  // namespace midden::test
