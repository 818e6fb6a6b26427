// The three ways to hold on to an object's identity: an ID, a pin, and a type that never moves.

#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "support.h"

namespace midden::test {
namespace {

class Ids : public ::testing::Test, protected Runtime {};

TEST_F(Ids, AreAssignedOnlyOnRequest) {
  const Node* const object = node(1);
  EXPECT_EQ(peek_id(mutator, object), ObjectId::none);
  EXPECT_EQ(count(Probe::id_assigned), 0U);

  const ObjectId id = id_of(mutator, object);
  EXPECT_NE(id, ObjectId::none);
  EXPECT_EQ(peek_id(mutator, object), id);
  EXPECT_EQ(find(mutator, ObjectId::none), nullptr);
}

TEST_F(Ids, SurviveEveryKindOfMove) {
  const Rooted<Nodes*> nodes(mutator, make_sparse_blocks(*this, 8));
  Node* const young = node(0);
  (*nodes.get())[0].store(mutator, young);
  std::vector<ObjectId> ids;
  for (const Member<Node*>& slot : *nodes.get()) ids.push_back(id_of(mutator, slot.get()));

  minor();
  compact();
  EXPECT_GT(count(Probe::id_moved), ids.size());
  for (std::size_t i = 0; i != ids.size(); ++i) {
    EXPECT_EQ(id_of(mutator, (*nodes.get())[i].get()), ids[i]);
    EXPECT_EQ(find(mutator, ids[i]), (*nodes.get())[i].get());
  }
}

TEST_F(Ids, AreNotInheritedWithAnAddress) {
  const Node* const first = node(1);
  const ObjectId id = id_of(mutator, first);
  const auto place = address(first);
  minor();

  const Node* const second = node(2);
  ASSERT_EQ(address(second), place);
  EXPECT_EQ(find(mutator, id), nullptr);
  EXPECT_NE(id_of(mutator, second), id);
}

class Pins : public ::testing::Test, protected Runtime {};

TEST_F(Pins, HoldAYoungObjectButNotItsNeighbours) {
  const Pinned<Node*> pinned(mutator, make_list(mutator, 2));
  node(0);
  const auto before = address(pinned.get());
  const auto child_before = address(pinned->next.get());

  EXPECT_EQ(minor().reclaimed_bytes, node_bytes);
  EXPECT_EQ(count(Probe::young_pin_kept), 1U);
  EXPECT_NE(address(pinned->next.get()), child_before);
  minor();
  compact();
  EXPECT_EQ(address(pinned.get()), before);
  EXPECT_EQ(intact_length(pinned.get()), 2U);
}

TEST_F(Pins, CountUntilTheLastIsGone) {
  const Rooted<Nodes*> nodes(mutator, make_sparse_blocks(*this, 8));
  const Rooted<Node*> object(mutator, (*nodes.get())[0].get());
  const auto before = address(object.get());
  Pinned<Node*> first(mutator, object.get());
  Pinned<Node*> second(mutator, object.get());

  first.reset();
  EXPECT_GT(compact().objects_compacted, 0U);
  EXPECT_EQ(address(object.get()), before);
  second.reset();
  compact();
  EXPECT_NE(address(object.get()), before);
}

// Notes its own destruction, and owns a root.
struct Resource {
  using Element = std::uint8_t;

  Resource(std::multiset<int>& log, int number) noexcept : log(&log), number(number) {}
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  ~Resource() { log->insert(number); }

  Length length;
  Member<Node*> child;
  Persistent<Node*> held;
  std::multiset<int>* log;
  int number;

  static constexpr Layout layout() { return {"Resource", {word_bytes}, Mobility::non_moving}; }
};

TEST(Destructors, RunExactlyOnceInACycleOrAtTeardown) {
  std::multiset<int> destroyed;
  {
    Runtime runtime;
    Mutator& mutator = runtime.mutator;
    const std::size_t large = runtime.heap.config().block_bytes;
    const Rooted<Resource*> live_small(mutator, mutator.make<Resource>(0, destroyed, 1));
    const Rooted<Resource*> live_large(mutator, mutator.make<Resource>(large, destroyed, 2));
    ASSERT_NE(mutator.make<Resource>(0, destroyed, 3), nullptr);
    ASSERT_NE(mutator.make<Resource>(large, destroyed, 4), nullptr);

    Rooted<Resource*> dies_old(mutator, mutator.make<Resource>(0, destroyed, 5));

    runtime.minor();
    dies_old.set(nullptr);
    runtime.minor();
    EXPECT_EQ(destroyed, (std::multiset{3, 4}));
    runtime.major();
    runtime.compact();
    EXPECT_EQ(destroyed, (std::multiset{3, 4, 5}));
    ASSERT_NE(mutator.make<Resource>(0, destroyed, 6), nullptr);
  }
  EXPECT_EQ(destroyed, (std::multiset{1, 2, 3, 4, 5, 6}));
}

TEST(Destructors, MayReleasePersistents) {
  std::multiset<int> destroyed;
  {
    Runtime runtime;
    for (const int number : {1, 2}) {
      const Rooted<Resource*> owner(runtime.mutator,
                                    runtime.mutator.make<Resource>(0, destroyed, number));
      owner->held.set(runtime.mutator, runtime.node(1));
    }
    const Rooted<Resource*> last(runtime.mutator, runtime.mutator.make<Resource>(0, destroyed, 3));
    last->held.set(runtime.mutator, runtime.node(1));

    EXPECT_EQ(runtime.compact().objects_survived, 4U);
    EXPECT_EQ(runtime.major().objects_survived, 2U);
  }
  EXPECT_EQ(destroyed, (std::multiset{1, 2, 3}));
}

TEST(Destructors, RunForTheKeyOfAnEphemeron) {
  using Entry = Ephemeron<Resource*, Resource*>;
  std::multiset<int> destroyed;
  Runtime runtime;
  Mutator& mutator = runtime.mutator;
  Rooted<Resource*> key(mutator, mutator.make<Resource>(0, destroyed, 1));
  const Rooted<Entry*> entry(mutator, Entry::make(mutator, key, key));
  key.set(nullptr);

  runtime.major();
  EXPECT_EQ(runtime.count(Probe::ephemeron_waited), 1U);
  EXPECT_EQ(destroyed, (std::multiset{1}));
}

TEST(NonMovingObjects, StayPutWhileTheirChildrenMove) {
  std::multiset<int> destroyed;
  Runtime runtime;
  const Rooted<Nodes*> nodes(runtime.mutator, make_sparse_blocks(runtime, 8));
  auto* const resource = runtime.mutator.make<Resource>(5, destroyed, 1);
  const Rooted<Resource*> root(runtime.mutator, resource);
  resource->child.store(runtime.mutator, runtime.node(7));

  EXPECT_EQ(runtime.minor().objects_copied, 1U);
  EXPECT_GT(runtime.compact().objects_compacted, 0U);
  EXPECT_EQ(root.get(), resource);
  EXPECT_EQ(elements_of(*resource).size(), 5U);
  EXPECT_EQ(resource->child->value, 7U);
}

}  // namespace
}  // namespace midden::test
