#include <gtest/gtest.h>

#include "support.h"

namespace midden::test {
namespace {

class Idle : public ::testing::Test, public Runtime {
 protected:
  Idle() : Runtime({.read_environment = false}) {}

  Rooted<Node*> list{mutator, make_list(mutator, 16 * mib / node_bytes)};
};

TEST_F(Idle, GivesBackWhatWasDropped) {
  major();
  const std::uintptr_t somewhere = address(list.get());
  list.set(nullptr);
  mutator.idle();
  EXPECT_EQ(last_cycle.cause, Cause::idle);
  EXPECT_EQ(mutator.heap_stats().backed_bytes, 0U);
  EXPECT_EQ(resident_bytes(somewhere, 16 * kib), 0U);
}

TEST_F(Idle, SeesADropThatTouchedNoRoot) {
  mutator.idle();
  list.get()->next.store(mutator, nullptr);
  mutator.idle();
  EXPECT_LT(mutator.heap_stats().backed_bytes, mib);
}

TEST_F(Idle, CostsABusyEventLoopNextToNothing) {
  const std::uint64_t majors_before = mutator.heap_stats().majors;
  for (int i = 0; i != 10'000; ++i) {
    node(0);
    mutator.idle();
  }
  EXPECT_GT(count(Probe::idle_declined), 9'900U);
  EXPECT_LT(mutator.heap_stats().majors - majors_before, 10U);
  EXPECT_EQ(intact_length(list.get()), 16 * mib / node_bytes);
}

TEST_F(Idle, DoesNothingInANoCollectionScope) {
  list.set(nullptr);
  const std::uint64_t cycles = last_cycle.number;
  const NoCollectionScope scope(mutator);
  mutator.idle();
  EXPECT_EQ(last_cycle.number, cycles);
}

}  // namespace
}  // namespace midden::test
