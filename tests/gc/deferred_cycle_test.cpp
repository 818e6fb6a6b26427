// A cycle that comes due inside a no-collection scope runs at the next safepoint outside.

#include <gtest/gtest.h>

#include <array>
#include <tuple>

#include "support.h"

namespace midden::test {
namespace {

using Step = void (*)(Mutator&);

constexpr auto ways_to_come_due = std::to_array<Step>({
    [](Mutator& mutator) { make_list(mutator, 50'000); },
    [](Mutator& mutator) { std::ignore = mutator.make<Bytes>(2 * mib); },
    [](Mutator& mutator) { mutator.add_external_bytes(2 * mib); },
});

constexpr auto safepoints = std::to_array<Step>({
    [](Mutator& mutator) { mutator.poll(); },
    [](Mutator& mutator) { make_node(mutator, 1); },
    [](Mutator& mutator) { mutator.enter_native(); },
    [](Mutator& mutator) { run_finalizers(mutator); },
    [](Mutator& mutator) { walk_heap(mutator, [](const ObjectInfo& /*info*/) {}); },
});

TEST(DeferredCycle, RunsAtASafepointOfAnyKind) {
  for (const Step come_due : ways_to_come_due) {
    for (const Step safepoint : safepoints) {
      Runtime runtime;
      runtime.node(1);
      {
        const NoCollectionScope scope(runtime.mutator);
        come_due(runtime.mutator);
        runtime.mutator.poll();
        const NativeRegion native(runtime.mutator);
      }
      EXPECT_EQ(runtime.last_cycle.number, 0U);
      safepoint(runtime.mutator);
      EXPECT_EQ(runtime.last_cycle.number, 1U);
      EXPECT_EQ(runtime.count(Probe::deferred_cycle_ran), 1U);
    }
  }
}

TEST(DeferredCycle, MakesRoomForAnAllocationThatFailed) {
  Runtime runtime;
  const std::size_t most_of_the_heap = runtime.heap.config().heap_limit_bytes / 3 * 2;
  Rooted<Bytes*> old(runtime.mutator, runtime.mutator.make<Bytes>(most_of_the_heap));
  runtime.major();
  old.set(nullptr);
  const auto fits = [&] {
    const NoCollectionScope scope(runtime.mutator);
    return runtime.mutator.make<Bytes>(most_of_the_heap) != nullptr;
  };
  EXPECT_FALSE(fits());
  runtime.mutator.poll();
  EXPECT_EQ(runtime.last_cycle.cause, Cause::heap_limit);
  EXPECT_TRUE(fits());
}

TEST(DeferredCycle, IsNotLostWhenItsMutatorDetaches) {
  Heap heap(small_config());
  for (std::size_t made = 0; made < 2 * heap.config().heap_limit_bytes; made += 1000 * node_bytes) {
    Mutator mutator(heap);
    const NoCollectionScope scope(mutator);
    ASSERT_NE(make_list(mutator, 1000), nullptr);
  }
}

}  // namespace
}  // namespace midden::test
