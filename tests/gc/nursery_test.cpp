// How often minors come, for programs whose threads, roots or objects are not the simple kind.

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <tuple>
#include <vector>

#include "thread_support.h"

namespace midden::test {
namespace {

class DefaultNursery : public ::testing::Test, public Runtime {
 protected:
  DefaultNursery() : Runtime({.read_environment = false}) {}

  void make_garbage(std::size_t bytes) {
    for (std::size_t made = 0; made < bytes; made += kib) std::ignore = mutator.make<Bytes>(1000);
  }
  std::size_t budget_bytes() const { return mutator.heap_stats().nursery_budget_bytes; }
};

TEST_F(DefaultNursery, ChargesSleepingThreadsOnlyForWhatTheyUse) {
  {
    const NativeRegion native(mutator);
    std::deque<Mutator> sleepers;
    for (int i = 0; i != 2000; ++i) {
      Mutator& sleeper = sleepers.emplace_back(heap);
      for (int turn = 0; turn != 50; ++turn) ASSERT_NE(make_node(sleeper, 1), nullptr);
      sleeper.enter_native();
    }
  }
  EXPECT_EQ(mutator.heap_stats().minors, 0U);
  EXPECT_EQ(mutator.heap_stats().young_bytes, node_bytes * 2000 * 50);
}

TEST_F(DefaultNursery, ChargesABriefVisitOneGranule) {
  {
    const NativeRegion native(mutator);
    for (int i = 0; i != 20'000; ++i) {
      Mutator visitor(heap);
      ASSERT_NE(make_node(visitor, 1), nullptr);
    }
  }
  EXPECT_EQ(mutator.heap_stats().minors, 0U);
  EXPECT_LE(mutator.heap_stats().used_block_bytes, 10 * mib);
}

TEST_F(DefaultNursery, GrowsWithTheRootsThatEachMinorReads) {
  make_garbage(32 * mib);
  ASSERT_EQ(budget_bytes(), heap.config().min_nursery_bytes);
  std::vector<Node*> stack(500'000);
  const RootCallback roots(mutator, "stack", [&](Visitor& visitor) {
    for (Node*& word : stack) visitor.visit(word);
  });
  make_garbage(8 * mib);
  EXPECT_GE(budget_bytes(), 32 * stack.size());
}

TEST_F(DefaultNursery, HoldsNonMovingObjectsUntilAMinorFreesThem) {
  std::size_t destroyed = 0;
  const std::function<void()> tally = [&] { ++destroyed; };
  Rooted<OnDestruction*> kept(mutator, mutator.make<OnDestruction>(&tally));
  const std::uintptr_t kept_at = address(kept.get());
  for (int i = 0; i != 1000; ++i) std::ignore = mutator.make<OnDestruction>(&tally);
  minor();
  EXPECT_EQ(destroyed, 1000U);
  EXPECT_EQ(address(kept.get()), kept_at);
  EXPECT_EQ(mutator.heap_stats().majors, 0U);

  kept.set(nullptr);
  major();
  EXPECT_EQ(destroyed, 1001U);
}

TEST_F(DefaultNursery, StaysSmallBesideAWeakMapOfShortLivedKeys) {
  using Map = WeakIdentityMap<Node*, Node*>;
  const Rooted<Map*> map(mutator, Map::make(mutator));
  const Rooted<Node*> lasting(mutator, node(7));
  ASSERT_TRUE(map->set(mutator, lasting, lasting));
  for (std::size_t i = 0; i != 1'000'000; ++i) {
    const Rooted<Node*> key(mutator, node(i));
    ASSERT_TRUE(map->set(mutator, key, key));
  }
  EXPECT_EQ(map->get(mutator, lasting.get()), lasting.get());
  EXPECT_GT(count(Probe::ephemeron_cleared), 900'000U);
  EXPECT_LE(budget_bytes(), 2 * heap.config().min_nursery_bytes);
  EXPECT_LE(mutator.heap_stats().old_bytes, 8 * mib);
}

}  // namespace
}  // namespace midden::test
