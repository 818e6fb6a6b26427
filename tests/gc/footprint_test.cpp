// Memory follows live data, whatever the program's habits.

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "support.h"

namespace midden::test {
namespace {

// The default budgets, divided by 16.
Config scaled_config() {
  Config config{.read_environment = false};
  for (std::size_t* const bytes :
       {&config.initial_nursery_bytes, &config.min_nursery_bytes, &config.max_nursery_bytes,
        &config.min_old_growth_bytes, &config.untraced_budget_bytes, &config.dead_budget_bytes}) {
    *bytes /= 16;
  }
  return config;
}

constexpr std::size_t promised_for(std::size_t live_bytes) { return live_bytes * 5 / 2 + 8 * mib; }

class Footprint : public ::testing::Test, public Runtime {
 protected:
  Footprint() : Runtime(scaled_config()) {}

  void note_peak() {
    const HeapStats now = mutator.heap_stats();
    peak_bytes = std::max(peak_bytes, now.backed_bytes + now.external_bytes);
  }

  std::size_t peak_bytes = 0;
};

TEST_F(Footprint, MinorsOnRequestDoNotKeepMajorsAway) {
  constexpr std::size_t kept = 256;
  const Rooted<Array<Member<Bytes*>>*> ring(mutator, mutator.make<Array<Member<Bytes*>>>(kept));
  for (std::size_t i = 0; i != 100'000; ++i) {
    auto* const item = mutator.make<Bytes>(1000);
    (*ring.get())[i % kept].store(mutator, item);
    if (i % 32 == 0) minor();
    note_peak();
  }
  EXPECT_EQ(count(Probe::nursery_full), 0U);
  EXPECT_GT(count(Probe::major_after_minor), 10U);
  EXPECT_LE(peak_bytes, promised_for(kept * 1024));
}

TEST_F(Footprint, NorDoTheyHideExternalBytes) {
  const Finalizer give_back = [](Mutator& /*mutator*/, Handle<void*> /*object*/, void* owner) {
    static_cast<Heap*>(owner)->remove_external_bytes(16 * kib);
  };
  Rooted<Node*> holder(mutator);
  for (int i = 0; i != 5000; ++i) {
    holder.set(node(0));
    mutator.add_external_bytes(16 * kib);
    ASSERT_TRUE(add_finalizer(mutator, holder.get(), give_back, &heap));
    minor();
    minor();
    run_finalizers(mutator);
    note_peak();
  }
  EXPECT_GT(count(Probe::major_after_minor), 10U);
  EXPECT_LE(peak_bytes, promised_for(16 * kib));
}

TEST_F(Footprint, DroppedDataGoesThoughNothingIsPromoted) {
  Rooted<Node*> list(mutator, make_list(mutator, 32 * mib / node_bytes));
  major();
  const std::size_t footprint_bytes = mutator.heap_stats().backed_bytes;
  list.set(nullptr);
  for (std::size_t bytes = 0; bytes < 16 * footprint_bytes; bytes += kib)
    std::ignore = mutator.make<Bytes>(kib - 16);
  EXPECT_EQ(count(Probe::major_by_turnover), 1U);
  EXPECT_LE(mutator.heap_stats().backed_bytes, promised_for(0));
}

TEST_F(Footprint, ASmallHeapNeedsNoMajorForItsTurnover) {
  const Rooted<Node*> list(mutator, make_list(mutator, 1000));
  major();
  for (int i = 0; i != 200'000; ++i) std::ignore = mutator.make<Bytes>(kib);
  EXPECT_GT(mutator.heap_stats().minors, 100U);
  EXPECT_EQ(mutator.heap_stats().majors, 1U);
}

TEST_F(Footprint, WhatFinalizersReviveIsNotTakenForLive) {
  constexpr std::size_t kept = 2000;
  const Rooted<Array<Member<Bytes*>>*> ring(mutator, mutator.make<Array<Member<Bytes*>>>(kept));
  for (std::size_t i = 0; i != 300'000; ++i) {
    auto* const item = mutator.make<Bytes>(2000);
    (*ring.get())[i % kept].store(mutator, item);
    ASSERT_TRUE(add_finalizer(mutator, item, [](Mutator&, Handle<void*>, void*) {}, nullptr));
    run_finalizers(mutator);
    if (i > 100'000) note_peak();
  }
  EXPECT_GT(mutator.heap_stats().majors, 10U);
  EXPECT_LE(peak_bytes, promised_for(kept * 2144));
}

// Each would otherwise take a few words of the nursery, and ten times that in a table.
TEST_F(Footprint, FinalizersAndIdsBringCyclesOn) {
  const std::size_t tiny_objects = heap.config().initial_nursery_bytes / 2 / node_bytes;
  for (std::size_t i = 0; i != tiny_objects; ++i)
    ASSERT_TRUE(add_finalizer(mutator, node(i), [](Mutator&, Handle<void*>, void*) {}, nullptr));
  EXPECT_GT(count(Probe::external_bytes_trigger), 0U);
}

TEST_F(Footprint, ScatteredIdsAndFinalizersSurviveThePackingOfTheirTables) {
  constexpr std::size_t objects = 100'000;
  const Rooted<Nodes*> all(mutator, mutator.make<Nodes>(objects));
  std::vector<ObjectId> ids;
  std::size_t finalized = 0;
  const Finalizer tally = [](Mutator&, Handle<void*>, void* sum) {
    ++*static_cast<std::size_t*>(sum);
  };
  for (std::size_t i = 0; i != objects; ++i) {
    Node* const made = node(i);
    (*all.get())[i].store(mutator, made);
    ids.push_back(id_of(mutator, made));
    ASSERT_TRUE(add_finalizer(mutator, made, tally, &finalized));
  }
  for (std::size_t i = 0; i != objects; ++i) {
    if (i % 100 != 0) (*all.get())[i].store(mutator, nullptr);
  }
  major();
  run_finalizers(mutator);
  const std::size_t before = mallinfo2().uordblks;
  major();
  EXPECT_LT(mallinfo2().uordblks, before / 4);

  for (std::size_t i = 0; i != objects; ++i)
    ASSERT_EQ(find(mutator, ids[i]), (*all.get())[i].get());
  queue_all_finalizers(mutator);
  run_finalizers(mutator);
  EXPECT_EQ(finalized, objects);
}

// The pool hands out its lowest blocks first, even if they were returned and higher ones are spare.
TEST(SpareBlocks, AreReturnedWhenLowerBlocksAreCommittedAgain) {
  Runtime runtime({.initial_nursery_bytes = 4 * mib,
                   .min_nursery_bytes = 4 * mib,
                   .max_nursery_bytes = 8 * mib,
                   .min_old_growth_bytes = 8 * mib});
  Mutator& mutator = runtime.mutator;
  Rooted<Bytes*> low(mutator, mutator.make<Bytes>(16 * mib));
  Rooted<Bytes*> high(mutator, mutator.make<Bytes>(16 * mib));
  low.set(nullptr);
  mutator.collect(Collection::compacting);
  high.set(nullptr);
  runtime.major();
  const HeapStats before = mutator.heap_stats();
  ASSERT_EQ(before.backed_bytes, 8 * mib);

  for (int i = 0; i != 3900; ++i) std::ignore = mutator.make<Bytes>(1000);
  ASSERT_EQ(mutator.heap_stats().minors, before.minors);
  EXPECT_LE(mutator.heap_stats().backed_bytes, 10 * mib);
}

// Each object leaves over a third of its block empty, and would do so in any other block too.
TEST(Defragmenting, MovesNothingThatWouldPackNoBetterElsewhere) {
  Runtime runtime({.block_bytes = 8 * kib,
                   .large_object_bytes = 8 * kib,
                   .min_nursery_bytes = 8 * kib,
                   .max_nursery_bytes = 8 * kib,
                   .min_old_growth_bytes = 0,
                   .old_growth_percent = 0,
                   .read_environment = false});
  Mutator& mutator = runtime.mutator;
  const Rooted<Array<Member<Bytes*>>*> all(mutator, mutator.make<Array<Member<Bytes*>>>(16));
  for (std::size_t i = 0; i != all->size(); ++i) {
    auto* const item = mutator.make<Bytes>(5000);
    (*all.get())[i].store(mutator, item);
  }
  for (int i = 0; i != 4; ++i) runtime.major();
  const CycleStats cycle = runtime.major();
  ASSERT_GT(cycle.heap.used_block_bytes, cycle.heap.old_bytes * 3 / 2);
  EXPECT_EQ(cycle.objects_compacted, 0U);
}

}  // namespace
}  // namespace midden::test
