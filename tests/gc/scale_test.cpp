// Cost follows size, and a minor's follows the young generation alone. The tests judge counters.
// They also print times, so that a reader can see whether a loop escaped the counters.

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include "new_watch.h"
#include "support.h"

namespace midden::test {
namespace {

std::uint64_t total(const CycleWork& work) { return work.slots + work.blocks + work.entries; }

void print(const char* label, std::size_t size, const CycleStats& cycle) {
  const std::chrono::duration<double, std::milli> pause = cycle.phases.total();
  std::printf("%-10s %10zu: work %9zu, scratch %6zu bytes, %9.3f ms\n", label, size,
              std::size_t{total(cycle.work)}, cycle.scratch_bytes, pause.count());
}

CycleStats collect_without_new(Runtime& runtime, Collection kind) {
  const NewWatch watch;
  const CycleStats cycle = runtime.collect(kind);
  EXPECT_EQ(watch.calls(), 0U);
  return cycle;
}

// Builds a graph of the given size, and gives its root.
using Shape = void* (*)(Mutator& mutator, std::size_t size);

// The same graph when it is all young, and when it is all old.
struct Cycles {
  CycleStats copying;
  CycleStats marking;
  ProbeCounts probes;
};

Cycles measure(Shape shape, std::size_t size) {
  Runtime runtime({.tenuring_age = 1, .helpers = 0});
  Rooted<void*> root(runtime.mutator);
  {
    const NoCollectionScope all_young(runtime.mutator);
    root.set(shape(runtime.mutator, size));
  }
  const Cycles cycles{collect_without_new(runtime, Collection::minor),
                      collect_without_new(runtime, Collection::major), runtime.heap.probes()};
  print("minor", size, cycles.copying);
  print("major", size, cycles.marking);
  // Every shape is wholly reachable.
  EXPECT_GE(cycles.copying.objects_copied, size);
  EXPECT_EQ(cycles.copying.reclaimed_bytes + cycles.marking.reclaimed_bytes, 0U);
  return cycles;
}

// Gives the probes of the full size.
ProbeCounts expect_linear(Shape shape, std::size_t size) {
  const Cycles tenth = measure(shape, size / 10);
  const Cycles full = measure(shape, size);
  for (const auto cycle : {&Cycles::copying, &Cycles::marking}) {
    const auto work = static_cast<double>(total((full.*cycle).work));
    EXPECT_NEAR(work / static_cast<double>(total((tenth.*cycle).work)), 10.0, 0.1);
    EXPECT_EQ((full.*cycle).scratch_bytes, (tenth.*cycle).scratch_bytes);
    EXPECT_LE((full.*cycle).scratch_bytes, 16 * kib);
  }
  return full.probes;
}

void* list(Mutator& mutator, std::size_t length) { return make_list(mutator, length); }

void* array(Mutator& mutator, std::size_t length) {
  auto* const nodes = mutator.make<Nodes>(length);
  for (Member<Node*>& slot : *nodes) slot.store(mutator, make_node(mutator, 1));
  return nodes;
}

TEST(Scale, ListOfTenMillionNodes) { expect_linear(list, 10'000'000); }

TEST(Scale, ArrayOfTenMillionReferences) { expect_linear(array, 10'000'000); }

enum class Order : std::uint8_t { forward, backward, shuffled };

using Entry = Ephemeron<Node*, Node*>;

// Each entry's value is the next one's key. A table holds the entries and, last, the first key.
template <Order TableOrder>
void* ephemeron_chain(Mutator& mutator, std::size_t length) {
  std::vector<std::size_t> places(length);
  std::iota(places.begin(), places.end(), 0);
  if (TableOrder == Order::backward) std::ranges::reverse(places);
  if (TableOrder == Order::shuffled) std::ranges::shuffle(places, std::mt19937(1));

  auto& table = *mutator.make<Array<Member<void*>>>(length + 1);
  Rooted<Node*> key(mutator, make_node(mutator, 0));
  table[length].store(mutator, key.get());
  for (const std::size_t place : places) {
    const Rooted<Node*> value(mutator, make_node(mutator, place));
    table[place].store(mutator, Entry::make(mutator, key, value));
    key.set(value.get());
  }
  return &table;
}

void expect_linear_chain(Shape chain) {
  constexpr std::size_t length = 1'000'000;
  EXPECT_GE(expect_linear(chain, length)[Probe::ephemeron_woken], length);
}

TEST(Scale, MillionEphemeronsForward) { expect_linear_chain(ephemeron_chain<Order::forward>); }

TEST(Scale, MillionEphemeronsBackward) { expect_linear_chain(ephemeron_chain<Order::backward>); }

TEST(Scale, MillionEphemeronsShuffled) { expect_linear_chain(ephemeron_chain<Order::shuffled>); }

// One of everything that a careless minor would visit.
struct OldUnit {
  static constexpr std::size_t bytes = 16 * kib;
  static constexpr std::size_t list_length = 40;
  static constexpr std::size_t array_length = 1918;  // makes up the rest

  explicit OldUnit(Mutator& mutator) {
    const Rooted<Node*> list(mutator, make_list(mutator, list_length));
    const Finalizer nothing = [](Mutator& /*mutator*/, Handle<void*> /*object*/, void* /*data*/) {};
    EXPECT_TRUE(add_finalizer(mutator, list.get(), nothing, nullptr));
    EXPECT_NE(id_of(mutator, list.get()), ObjectId::none);
    strong.set(mutator, list.get());
    array.set(mutator, mutator.make<Nodes>(array_length));
    entry.set(mutator, Entry::make(mutator, list, list));
    weak.set(mutator, Weak<Node*>::make(mutator, list));
  }

  Persistent<Node*> strong;
  Persistent<Nodes*> array;
  Persistent<Entry*> entry;
  Persistent<Weak<Node*>*> weak;
  Pinned<Node*> pin;
};

// The last of several minors that each have the same young objects and dirty slots.
CycleStats minor_beside(std::size_t old_bytes) {
  Runtime runtime({.min_old_growth_bytes = 4 * gib});
  Mutator& mutator = runtime.mutator;
  std::vector<OldUnit> units;
  while (units.size() != old_bytes / OldUnit::bytes) units.emplace_back(mutator);
  runtime.major();
  for (OldUnit& unit : units) unit.pin.set(mutator, unit.strong.get());
  const Rooted<Nodes*> holder(mutator, mutator.make<Nodes>(100));
  runtime.major();

  CycleStats cycle;
  for (int round = 0; round != 10; ++round) {
    for (std::size_t i = 0; i != holder->size(); ++i) {
      make_list(mutator, 1000);
      Node* const survivor = make_list(mutator, 10);
      (*holder.get())[i].store(mutator, survivor);
    }
    cycle = collect_without_new(runtime, Collection::minor);
    EXPECT_EQ(cycle.objects_copied, 1000U);
  }
  print("minor, old", cycle.heap.old_bytes, cycle);
  EXPECT_GE(cycle.heap.old_bytes, old_bytes);
  return cycle;
}

TEST(Scale, AMinorIgnoresTheCleanOldHeap) {
  const CycleWork small = minor_beside(mib).work;
  const CycleWork large = minor_beside(gib).work;
  EXPECT_EQ(large.slots, small.slots);
  // The pins make old blocks recycled, so the same allocation spreads over more blocks.
  EXPECT_LE(large.blocks, 3 * small.blocks);
  EXPECT_EQ(large.entries, small.entries);
}

}  // namespace
}  // namespace midden::test
