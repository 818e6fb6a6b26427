// Each kind of root, and each kind of store into an old object, keeps its target alive and current.

#include <gtest/gtest.h>

#include <optional>
#include <vector>

#include "support.h"

namespace midden::test {
namespace {

class Roots : public ::testing::Test, protected Runtime {};

TEST_F(Roots, AHandleSeesItsRootMove) {
  const Rooted<Node*> root(mutator, node(1));
  const Handle<Node*> typed = root;
  const Handle<void*> untyped = root;

  EXPECT_EQ(minor().objects_copied, 1U);
  EXPECT_EQ(typed.get(), root.get());
  EXPECT_EQ(untyped.get(), root.get());
}

TEST_F(Roots, PersistentsCanLiveInAVector) {
  std::vector<Persistent<Node*>> handles;
  for (std::uint64_t i = 0; i != 100; ++i) {
    Node* const fresh = node(i);
    handles.emplace_back().set(mutator, fresh);
    if (i == 50) major();
  }
  handles.erase(handles.begin(), handles.begin() + 10);

  EXPECT_EQ(minor().objects_copied, 49U);
  EXPECT_EQ(major().objects_survived, 90U);
  for (std::uint64_t i = 10; const Persistent<Node*>& handle : handles)
    EXPECT_EQ(handle->value, i++);
}

TEST_F(Roots, APersistentCanGoFromOldToYoungToNothing) {
  Persistent<Node*> handle(mutator, node(1));
  major();
  handle.set(mutator, node(2));

  EXPECT_EQ(minor().objects_copied, 1U);
  EXPECT_EQ(handle->value, 2U);
  handle.reset();
  EXPECT_EQ(major().objects_survived, 0U);
}

TEST_F(Roots, ACallbackCountsUntilItIsDestroyed) {
  std::vector<Node*> stack;
  {
    const RootCallback roots(mutator, "stack", [&](Visitor& visitor) {
      for (Node*& value : stack) visitor.visit(value);
    });
    stack.push_back((*make_sparse_blocks(*this, 8))[3].get());
    stack.push_back(node(4));
    const auto young_before = address(stack[1]);
    minor();
    EXPECT_NE(address(stack[1]), young_before);
    EXPECT_EQ(compact().objects_compacted, 2U);
    EXPECT_EQ(stack[0]->value, 3U);
    EXPECT_EQ(stack[1]->value, 4U);
  }
  EXPECT_EQ(major().objects_survived, 0U);
}

TEST_F(Roots, NothingMovesInANoCollectionScope) {
  const std::size_t budget_nodes = mutator.heap_stats().nursery_budget_bytes / node_bytes;
  {
    const NoCollectionScope scope(mutator);
    const Node* const unrooted = make_list(mutator, 2 * budget_nodes);
    EXPECT_FALSE(mutator.collect());
    EXPECT_EQ(intact_length(unrooted), 2 * budget_nodes);
    EXPECT_GT(count(Probe::nursery_overrun), 0U);
    EXPECT_EQ(last_cycle.number, 0U);
  }
  make_list(mutator, budget_nodes / 2);
  EXPECT_EQ(count(Probe::nursery_full), 1U);
}

TEST(Heaps, HandlesMayOutliveTheirHeapAndServeAnother) {
  Persistent<Node*> persistent;
  Pinned<Node*> pinned;
  std::optional<RootCallback> callback;
  for (std::uint64_t round = 0; round != 2; ++round) {
    {
      Runtime runtime;
      persistent.set(runtime.mutator, runtime.node(round));
      pinned.set(runtime.mutator, runtime.node(round));
      callback.emplace(runtime.mutator, "nothing", [](Visitor& /*visitor*/) {});
      EXPECT_EQ(runtime.minor().objects_survived, 2U);
    }
    EXPECT_EQ(persistent.get(), nullptr);
    EXPECT_EQ(pinned.get(), nullptr);
  }
}

TEST(Heaps, TwoShareAThreadAndNothingElse) {
  Runtime first;
  Runtime second;
  const Rooted<Node*> in_first(first.mutator, make_list(first.mutator, 10));
  const Rooted<Node*> in_second(second.mutator, make_list(second.mutator, 20));
  const ObjectId id = id_of(first.mutator, in_first.get());
  const auto second_before = address(in_second.get());

  EXPECT_EQ(first.major().objects_copied, 10U);
  EXPECT_EQ(address(in_second.get()), second_before);
  EXPECT_EQ(second.minor().objects_copied, 20U);
  EXPECT_NE(id_of(second.mutator, in_second.get()), id);
  EXPECT_EQ(find(second.mutator, id), nullptr);
  EXPECT_EQ(find(first.mutator, id), in_first.get());
}

// An old array that spans several blocks, and never moves.
class Barrier : public ::testing::Test, protected Runtime {
 protected:
  Barrier() { major(); }

  Rooted<Nodes*> root{mutator, mutator.make<Nodes>(heap.config().block_bytes / 2)};
  Nodes& old = *root.get();
};

TEST_F(Barrier, RemembersASlotForAsLongAsItsTargetIsYoung) {
  old[0].store(mutator, node(1));
  old[old.size() - 1].store(mutator, node(2));

  EXPECT_EQ(minor().objects_copied, 2U);
  EXPECT_EQ(minor().objects_copied, 2U);
  EXPECT_EQ(count(Probe::remembered_slot_kept), 2U);
  EXPECT_EQ(minor().work.blocks, 0U);
  EXPECT_EQ(old[0]->value, 1U);
  EXPECT_EQ(old[old.size() - 1]->value, 2U);
}

TEST_F(Barrier, KeepsOnlyTheLastOfManyStores) {
  for (std::uint64_t i = 1; i <= 10; ++i) old[5].store(mutator, node(i));

  EXPECT_EQ(minor().objects_copied, 1U);
  EXPECT_EQ(count(Probe::slot_remembered), 1U);
  EXPECT_EQ(old[5]->value, 10U);
}

TEST_F(Barrier, LosesNoSlotAtTheEndsOfABatch) {
  const std::size_t slots = 2 * heap.config().barrier_batch_slots + 1;
  ASSERT_LE(3 * slots, old.size());
  {
    const NoCollectionScope scope(mutator);
    for (std::size_t i = 0; i != slots; ++i) old[3 * i].store(mutator, node(i));
  }

  EXPECT_EQ(minor().objects_copied, slots);
  EXPECT_EQ(count(Probe::slot_remembered), slots);
  EXPECT_EQ(count(Probe::barrier_batch_filled), 2U);
  EXPECT_EQ(count(Probe::barrier_batch_handed_over), 1U);
  for (std::size_t i = 0; i != slots; ++i) EXPECT_EQ(old[3 * i]->value, i);
}

TEST_F(Barrier, IsNotNeededToInitializeANewObject) {
  const Rooted<Node*> target(mutator, node(1));
  Node* const holder = node(2);
  holder->next.initialize(mutator, target.get());
  old[0].store(mutator, holder);

  EXPECT_EQ(minor().objects_copied, 2U);
  EXPECT_EQ(old[0]->next.get(), target.get());
}

TEST_F(Barrier, CoversCompareExchange) {
  Node* expected = nullptr;
  ASSERT_TRUE(old[0].compare_exchange(mutator, expected, node(1)));

  EXPECT_EQ(minor().objects_copied, 1U);
  EXPECT_EQ(old[0]->value, 1U);
}

TEST_F(Barrier, CoversBulkCopiesThatOverlapEitherWay) {
  for (std::size_t i = 0; i != 4; ++i) old[10 + i].store(mutator, node(i));
  copy_members(mutator, &old[12], &old[10], 4);  // 0 1 0 1 2 3, from index 10
  copy_members(mutator, &old[9], &old[11], 5);   // 1 0 1 2 3 2 3, from index 9

  EXPECT_EQ(minor().objects_copied, 4U);
  for (std::size_t index = 9; const std::uint64_t value : {1U, 0U, 1U, 2U, 3U, 2U, 3U}) {
    EXPECT_EQ(old[index++]->value, value);
  }
  EXPECT_EQ(old[9].get(), old[11].get());
  EXPECT_EQ(old[13].get(), old[15].get());
}

TEST_F(Barrier, IsNotNeededWhenAHolderIsPromotedFirst) {
  const Rooted<Node*> holder(mutator, node(1));
  minor();
  Node* const child = node(2);
  holder->next.store(mutator, child);
  minor();
  ASSERT_EQ(count(Probe::promoted_slot_remembered), 1U);

  EXPECT_EQ(minor().objects_copied, 1U);
  EXPECT_EQ(holder->next->value, 2U);
}

struct Coroutine {
  std::vector<OwnedMember<Node*>> captures;
  std::vector<Node*> stack;

  void trace(Visitor& visitor) {
    for (OwnedMember<Node*>& capture : captures) visitor.visit(capture);
    for (Node*& value : stack) visitor.visit(value);
  }
  static constexpr Layout layout() { return {"Coroutine", {}, Mobility::non_moving}; }
};

// Its one slot is in its map, and its callback reports it too.
struct Redundant {
  Node* node;

  void trace(Visitor& visitor) { visitor.visit(node); }
  static constexpr Layout layout() { return {"Redundant", {offsetof(Redundant, node)}}; }
};

TEST_F(Barrier, ASlotThatIsReportedTwiceLeadsToOneCopy) {
  const Rooted<Redundant*> holder(mutator, mutator.make<Redundant>());
  Node* const target = node(8);
  holder->node = target;
  EXPECT_EQ(minor().objects_copied, 2U);
  EXPECT_EQ(major().objects_survived, 3U);  // with the fixture's array
  EXPECT_EQ(holder->node->value, 8U);
}

TEST_F(Barrier, RemembersTheOwnerOfSlotsOffTheHeap) {
  const Rooted<Coroutine*> capturing(mutator, mutator.make<Coroutine>());
  const Rooted<Coroutine*> suspended(mutator, mutator.make<Coroutine>());
  minor();
  for (std::uint64_t i = 0; i != 20; ++i) {
    Node* const captured = node(i);
    capturing->captures.emplace_back().store(mutator, capturing.get(), captured);
    suspended->stack.push_back(node(i));
    owner_barrier(mutator, suspended.get());
  }

  EXPECT_EQ(minor().objects_copied, 40U);
  EXPECT_EQ(minor().objects_copied, 40U);
  minor();
  EXPECT_EQ(count(Probe::remembered_owner_traced), 4U);
  for (std::uint64_t i = 0; i != 20; ++i) {
    EXPECT_EQ(capturing->captures[i].get()->value, i);
    EXPECT_EQ(suspended->stack[i]->value, i);
  }
}

}  // namespace
}  // namespace midden::test
