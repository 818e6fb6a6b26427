// What HeapVector promises beyond its model in props/containers/: pointers, costs and refusals.

#include <gtest/gtest.h>

#include "support.h"

namespace midden::test {
namespace {

using NodeVector = HeapVector<Node*>;

bool push_node(Mutator& mutator, Handle<NodeVector*> nodes, std::uint64_t value) {
  const Rooted<Node*> node(mutator, make_node(mutator, value));
  return node.get() != nullptr && nodes->push_back(mutator, node);
}

bool counts_up(const NodeVector& nodes) {
  for (std::size_t i = 0; i != nodes.size(); ++i) {
    if (nodes.get(i)->value != i) return false;
  }
  return true;
}

TEST(HeapVectors, HoldPointersUnderATagWhileEveryAllocationMovesThem) {
  Config config = small_config();
  config.references = {.tag_mask = 1, .tag = 1};
  config.instruments = {.zeal = 1, .protect_fromspace = true, .verify = true, .supervised = true};
  Runtime runtime(config);
  Mutator& mutator = runtime.mutator;
  const Rooted<NodeVector*> nodes(mutator, NodeVector::make(mutator));
  const auto born_at = address(nodes.get());

  for (std::size_t i = 0; i != 40; ++i) ASSERT_TRUE(push_node(mutator, nodes, i));
  EXPECT_NE(address(nodes.get()), born_at);
  EXPECT_TRUE(counts_up(*nodes.get()));

  EXPECT_EQ(nodes->pop_back(mutator)->value, 39U);
  ASSERT_TRUE(nodes->resize(mutator, 41));
  EXPECT_EQ(nodes->get(39), nullptr);
  EXPECT_EQ(nodes->get(40), nullptr);
}

TEST(HeapVectors, PushingAllocatesAtMostFourSlotsAnElement) {
  constexpr std::size_t count = (std::size_t{1} << 14U) + 1;  // just past a doubling
  Runtime runtime;
  Mutator& mutator = runtime.mutator;
  const Rooted<NodeVector*> nodes(mutator, NodeVector::make(mutator));
  const Rooted<Node*> node(mutator, runtime.node(0));
  for (std::size_t i = 0; i != count; ++i) ASSERT_TRUE(nodes->push_back(mutator, node));

  // Each array but the last was copied once, and the last is as long as those together.
  const CycleStats first = runtime.minor();
  ASSERT_EQ(first.number, 1U);
  EXPECT_LT(first.input_bytes, (4 * count + 64) * word_bytes);
  EXPECT_LT(nodes->capacity(), 2 * count);
}

TEST(HeapVectors, AreLeftAsTheyWereAtTheHeapLimit) {
  Config config = small_config();
  config.heap_limit_bytes = 20 * config.block_bytes;
  Runtime runtime(config);
  Mutator& mutator = runtime.mutator;
  const Rooted<NodeVector*> nodes(mutator, NodeVector::make(mutator));
  for (std::size_t i = 0; i != 10; ++i) ASSERT_TRUE(push_node(mutator, nodes, i));

  EXPECT_FALSE(nodes->reserve(mutator, SIZE_MAX));
  EXPECT_FALSE(nodes->resize(mutator, config.heap_limit_bytes / word_bytes));
  EXPECT_EQ(nodes->size(), 10U);
  EXPECT_TRUE(counts_up(*nodes.get()));

  const Rooted<Node*> first(mutator, nodes->get(0));
  while (nodes->insert(mutator, nodes->size(), first)) {
  }
  EXPECT_EQ(runtime.count(Probe::out_of_memory), 1U);
  EXPECT_EQ(nodes->size(), nodes->capacity());
  ASSERT_TRUE(nodes->resize(mutator, 10));
  EXPECT_TRUE(counts_up(*nodes.get()));
}

}  // namespace
}  // namespace midden::test
