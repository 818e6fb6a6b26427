// What tests/instruments cannot see from outside: each flavour, and the settings without a
// variable.

#include <gtest/gtest.h>

#include <array>
#include <stdexcept>
#include <vector>

#include "support.h"

namespace midden::test {
namespace {

Config instrumented(Instruments instruments, const ReferenceEncoding& references = {}) {
  Config config = small_config();
  config.references = references;
  config.instruments = instruments;
  config.instruments.supervised = true;
  return config;
}

// Under ASan too, whose own report would otherwise come first.
TEST(InstrumentsDeathTest, AStaleReadIsExplained) {
  const auto read_stale = [] {
    Runtime runtime(instrumented({.protect_fromspace = true}));
    const Rooted<Node*> root(runtime.mutator, runtime.node(1));
    const volatile std::uint64_t& value = root->value;
    runtime.mutator.collect(Collection::major);
    return std::uint64_t{value};
  };
  EXPECT_DEATH(read_stale(), "midden: stale read.*Node \\(24 bytes\\).*major #1 moved it");
}

struct AddressCache {
  using Element = std::uint64_t;

  Length length;
  std::uintptr_t key;
  std::uintptr_t undeclared;

  static constexpr Layout layout() {
    return {.name = "AddressCache",
            .raw = {.words = {offsetof(AddressCache, key)}, .from_byte = sizeof(AddressCache)}};
  }
};

TEST(InstrumentsDeathTest, VerifySkipsOnlyTheWordsThatAreDeclaredRaw) {
  Runtime runtime(instrumented({.verify = true}, boxed_in_nans));
  const Rooted<AddressCache*> cache(runtime.mutator, runtime.mutator.make<AddressCache>(3U));
  const std::uintptr_t first = address(runtime.node(1));
  cache->key = elements_of(*cache.get())[2] = first;
  runtime.minor();
  EXPECT_EQ(runtime.count(Probe::heap_verified), 1U);

  const std::uintptr_t second = address(runtime.node(2));
  cache->undeclared = second;
  EXPECT_DEATH(runtime.minor(), "does not describe.*in AddressCache .*, offset 16\n");
}

TEST(Instruments, VerifyIgnoresWhatTheUnreachableHold) {
  Runtime runtime(instrumented({.verify = true}));
  Rooted<AddressCache*> cache(runtime.mutator, runtime.mutator.make<AddressCache>(0U));
  runtime.major();
  const std::uintptr_t node = address(runtime.node(1));
  cache->undeclared = node;
  cache.set(nullptr);
  runtime.minor();
  EXPECT_EQ(runtime.count(Probe::heap_verified), 2U);
}

struct Captures {
  std::vector<OwnedMember<Node*>> members;

  void trace(Visitor& visitor) {
    for (OwnedMember<Node*>& member : members) visitor.visit(member);
  }
  static constexpr Layout layout() { return {"Captures", {}, Mobility::non_moving}; }
};

// A move has no mutator, and so cannot run the barrier.
TEST(InstrumentsDeathTest, AnOwnedMemberNeedsTheOwnerBarrierOnlyWhenItChangesOwner) {
  Runtime runtime(instrumented({.verify = true}));
  Mutator& mutator = runtime.mutator;
  const Rooted<Captures*> giver(mutator, mutator.make<Captures>());
  const Rooted<Captures*> taker(mutator, mutator.make<Captures>());
  giver->members.resize(2);
  taker->members.resize(1);
  Node* const young = runtime.node(7);
  giver->members[1].store(mutator, giver.get(), young);
  giver->members.erase(giver->members.begin());
  runtime.minor();

  taker->members[0] = std::move(giver->members[0]);  // NOLINT(performance-move-const-arg)
  EXPECT_DEATH(runtime.minor(), "skipped the barrier.*in Captures");
  owner_barrier(mutator, taker.get());
  runtime.minor();
  EXPECT_EQ(taker->members[0].get()->value, 7U);
}

TEST(Instruments, TheHeapKeepsItsOwnCopyOfTheListedPoints) {
  std::array<std::uint64_t, 2> points{5, 2};
  Runtime runtime(instrumented({.zeal_at = points}));
  points = {};
  for (int i = 0; i != 9; ++i) runtime.mutator.poll();
  EXPECT_EQ(runtime.count(Probe::zeal_forced_at_poll), 2U);
  EXPECT_EQ(runtime.last_cycle.zeal_point, 5U);
}

TEST(Instruments, ZealStartsTheMajorsThatOldGrowthCallsFor) {
  Config config = instrumented({.zeal = 64 * kib, .zeal_unit = ZealUnit::bytes});
  config.heap_limit_bytes = 64 * mib;
  config.initial_nursery_bytes = config.min_nursery_bytes = config.max_nursery_bytes = mib;
  config.tenuring_age = 1;
  config.min_old_growth_bytes = mib;
  config.old_growth_percent = 0;
  Runtime runtime(config);
  const Rooted<Node*> kept(runtime.mutator, make_list(runtime.mutator, 100'000));
  runtime.major();
  for (int round = 0; round != 50; ++round) {
    make_list(runtime.mutator, 10'000);
    EXPECT_LT(runtime.mutator.heap_stats().old_bytes, 100'000 * node_bytes + 2 * mib);
  }
  EXPECT_EQ(runtime.count(Probe::nursery_full), 0U);
}

TEST(Instruments, AnUnknownRequirementIsRefused) {
  EXPECT_THROW(Heap(instrumented({.require = "moved,nonsense"})), std::invalid_argument);
}

}  // namespace
}  // namespace midden::test
