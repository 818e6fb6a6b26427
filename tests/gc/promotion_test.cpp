#include <gtest/gtest.h>

#include "new_watch.h"
#include "support.h"

namespace midden::test {
namespace {

Config sampling_config() {
  Config config = small_config();
  config.sample_bytes = 16 * config.block_bytes;
  config.min_old_growth_bytes = config.heap_limit_bytes;
  return config;
}

// Pushes Nodes onto the list until the next cycle has run, keeping one in `period`.
CycleStats fill_nursery(Runtime& runtime, Rooted<Node*>& list, std::size_t period = 1) {
  const std::uint64_t before = runtime.last_cycle.number;
  for (std::size_t count = 0; runtime.last_cycle.number == before; ++count) {
    Node* const node = runtime.node(0);
    if (count % period != 0) continue;
    node->value = list.get() != nullptr ? list->value + 1 : 1;
    node->next.store(runtime.mutator, list.get());
    list.set(node);
  }
  return runtime.last_cycle;
}

struct Tripwire {
  std::size_t* traces;

  void trace(Visitor& /*visitor*/) const { ++*traces; }
  static constexpr Layout layout() { return {"Tripwire"}; }
};

struct Tripwires {
  Member<Tripwires*> next;
  Member<Tripwire*> wire;

  static constexpr Layout layout() {
    return {"Tripwires", {offsetof(Tripwires, next), offsetof(Tripwires, wire)}};
  }
};

TEST(Promotion, TheFirstCycleVisitsOnlyItsSampleAndAllocatesNothing) {
  const Config config = sampling_config();
  Runtime runtime(config);
  Mutator& mutator = runtime.mutator;
  std::size_t traces = 0;
  Rooted<Tripwires*> chain(mutator);
  const NewWatch watch;
  while (runtime.last_cycle.number == 0) {
    const Rooted<Tripwire*> wire(mutator, mutator.make<Tripwire>());
    wire->traces = &traces;
    auto* const link = mutator.make<Tripwires>();
    link->wire.store(mutator, wire.get());
    link->next.store(mutator, chain.get());
    chain.set(link);
  }
  EXPECT_EQ(watch.calls(), 0U);

  const CycleStats& cycle = runtime.last_cycle;
  EXPECT_EQ(cycle.promotion, Promotion::untraced);
  EXPECT_EQ(cycle.promoted_in_place_bytes, cycle.input_bytes);
  EXPECT_EQ(cycle.work.slots + cycle.work.entries + cycle.objects_survived, 0U);
  EXPECT_GT(traces, 0U);
  EXPECT_LE(traces, config.sample_bytes / (sizeof(Tripwire) + sizeof(Tripwires)));
  EXPECT_EQ(runtime.count(Probe::first_cycle_promoted_in_place), 1U);
}

TEST(Promotion, GarbageThatWasPromotedUntracedWaitsForTheNextMajor) {
  Runtime runtime(sampling_config());
  Rooted<Node*> doomed(runtime.mutator, runtime.node(1));
  const Rooted<Weak<Node*>*> weak(runtime.mutator, Weak<Node*>::make(runtime.mutator, doomed));
  const ObjectId id = id_of(runtime.mutator, doomed.get());
  doomed.set(nullptr);
  Rooted<Node*> list(runtime.mutator);
  ASSERT_EQ(fill_nursery(runtime, list).promotion, Promotion::untraced);
  EXPECT_EQ(runtime.minor().work.entries, 0U);
  ASSERT_NE(weak->get(), nullptr);
  EXPECT_EQ(find(runtime.mutator, id), weak->get());

  EXPECT_EQ(runtime.major().reclaimed_bytes, node_bytes);
  EXPECT_EQ(weak->get(), nullptr);
  EXPECT_EQ(find(runtime.mutator, id), nullptr);
}

TEST(Promotion, ASpentBudgetMeansTracingUntilAMajorRestoresIt) {
  Config config = sampling_config();
  config.untraced_budget_bytes = 2 * config.max_nursery_bytes;
  Runtime runtime(config);
  Rooted<Node*> list(runtime.mutator);
  EXPECT_EQ(fill_nursery(runtime, list).promotion, Promotion::untraced);
  EXPECT_EQ(fill_nursery(runtime, list).untraced_bytes, config.untraced_budget_bytes);
  const CycleStats traced = fill_nursery(runtime, list);
  EXPECT_EQ(traced.promotion, Promotion::traced);
  EXPECT_EQ(traced.copied_bytes, 0U);
  EXPECT_EQ(runtime.major().untraced_bytes, 0U);
  EXPECT_EQ(fill_nursery(runtime, list).promotion, Promotion::untraced);
  EXPECT_EQ(intact_length(list.get()), list->value);
}

TEST(Promotion, WhenSurvivalFallsTheNextMinorCopiesAndLaterOnesDoNotLook) {
  Runtime runtime(sampling_config());
  Rooted<Node*> list(runtime.mutator);
  ASSERT_EQ(fill_nursery(runtime, list).promotion, Promotion::untraced);
  const CycleStats flipped = fill_nursery(runtime, list, 3);
  EXPECT_EQ(flipped.promotion, Promotion::copying);
  EXPECT_GT(flipped.surveyed_bytes, 0U);
  EXPECT_EQ(fill_nursery(runtime, list, 3).surveyed_bytes, 0U);
  EXPECT_EQ(intact_length(list.get()), list->value);
}

TEST(Promotion, SurvivorsFillTheOldHolesBeforeTheHeapGrows) {
  Config config = sampling_config();
  config.compaction = false;
  Runtime runtime(config);
  const Rooted<Nodes*> kept(runtime.mutator, make_sparse_blocks(runtime, 1000));
  runtime.major();
  Rooted<Node*> list(runtime.mutator);
  EXPECT_EQ(fill_nursery(runtime, list).promotion, Promotion::copying);
  EXPECT_EQ(fill_nursery(runtime, list).promotion, Promotion::copying);
  EXPECT_GT(runtime.count(Probe::holes_had_room), 0U);
}

TEST(Promotion, WithBothBudgetsSpentAMinorDoesNotMarkAllThatItWillCopy) {
  Config config = sampling_config();
  config.untraced_budget_bytes = config.dead_budget_bytes = 0;
  Runtime runtime(config);
  Rooted<Node*> list(runtime.mutator);
  for (const bool has_history : {false, true}) {
    static_cast<void>(runtime.node(0));
    const CycleStats cycle = fill_nursery(runtime, list);
    EXPECT_EQ(cycle.promotion, Promotion::copying);
    EXPECT_EQ(cycle.surveyed_bytes < 2 * config.sample_bytes, has_history);
  }
}

TEST(Promotion, ACollectionThatIsAskedForCopies) {
  Runtime runtime(sampling_config());
  Rooted<Node*> list(runtime.mutator);
  ASSERT_EQ(fill_nursery(runtime, list).promotion, Promotion::untraced);
  list.set(make_list(runtime.mutator, 30'000));
  EXPECT_EQ(runtime.minor().objects_copied, 30'000U);
}

TEST(Promotion, ItBringsNoMajorForward) {
  const auto first_major = [](PromotionMode mode) {
    Config config = sampling_config();
    config.promotion = mode;
    config.min_old_growth_bytes = 5 * config.max_nursery_bytes / 2;
    Runtime runtime(config);
    Rooted<Node*> list(runtime.mutator);
    while (fill_nursery(runtime, list).kind == Collection::minor) continue;
    EXPECT_EQ(runtime.count(Probe::major_promoted_in_place),
              mode == PromotionMode::copying ? 0U : 1U);
    return runtime.last_cycle.number;
  };
  EXPECT_EQ(first_major(PromotionMode::adaptive), first_major(PromotionMode::copying));
}

TEST(Promotion, ForcedAndWithoutCompactionNothingEverMoves) {
  Config config = sampling_config();
  config.promotion = PromotionMode::traced;
  config.compaction = false;
  Runtime runtime(config);
  for (const Collection kind : {Collection::minor, Collection::major, Collection::compacting}) {
    const Rooted<Node*> node(runtime.mutator, runtime.node(1));
    const std::uintptr_t home = address(node.get());
    runtime.collect(kind);
    EXPECT_EQ(address(node.get()), home) << name_of(kind);
  }
}

}  // namespace
}  // namespace midden::test
