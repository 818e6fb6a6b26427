// Weak references, ephemerons and finalizers, and the order in which a cycle settles them.

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

#include "support.h"

namespace midden::test {
namespace {

using WeakNode = Weak<Node*>;
using NodeEphemeron = Ephemeron<Node*, Node*>;

// The order holds in every kind of cycle. Each test's objects are young, so a minor judges them.
class WeakOrder : public ::testing::TestWithParam<Collection>, protected Runtime {
 protected:
  CycleStats cycle() { return collect(GetParam()); }

  // `action` must outlive the last call of run_finalizers.
  template <class Action>
  void on_death(void* object, Action& action) {
    const Finalizer call = [](Mutator& /*mutator*/, Handle<void*> dead, void* data) {
      (*static_cast<Action*>(data))(dead);
    };
    ASSERT_TRUE(add_finalizer(mutator, object, call, &action));
  }

  static Node* as_node(Handle<void*> object) { return static_cast<Node*>(object.get()); }

  static void count_call(Mutator& /*mutator*/, Handle<void*> /*object*/, void* calls) {
    ++*static_cast<int*>(calls);
  }
};

TEST_P(WeakOrder, AWeakReferenceFollowsAndThenClears) {
  Rooted<Node*> target(mutator, node(1));
  const Rooted<WeakNode*> weak(mutator, WeakNode::make(mutator, target));
  cycle();
  EXPECT_EQ(count(Probe::weak_followed), 1U);
  EXPECT_EQ(weak->get(), target.get());

  target.set(nullptr);
  EXPECT_EQ(cycle().reclaimed_bytes, node_bytes);
  EXPECT_EQ(weak->get(), nullptr);
}

TEST_P(WeakOrder, AValueDoesNotKeepItsOwnKey) {
  Rooted<Node*> key(mutator, node(1));
  Rooted<Node*> value(mutator, node(2));
  value->next.store(mutator, key.get());
  const Rooted<NodeEphemeron*> entry(mutator, NodeEphemeron::make(mutator, key, value));
  value.set(nullptr);
  cycle();
  EXPECT_EQ(entry->value()->next.get(), key.get());

  key.set(nullptr);
  EXPECT_EQ(cycle().reclaimed_bytes, 2 * node_bytes);
  EXPECT_EQ(entry->key(), nullptr);
  EXPECT_EQ(entry->value(), nullptr);
}

TEST_P(WeakOrder, AKeyMayBeAnotherEntrysValue) {
  const Rooted<Node*> head(mutator, node(1));
  Rooted<Node*> middle(mutator, node(2));
  Rooted<Node*> tail(mutator, node(3));
  const Rooted<NodeEphemeron*> first(mutator, NodeEphemeron::make(mutator, head, middle));
  const Rooted<NodeEphemeron*> second(mutator, NodeEphemeron::make(mutator, middle, tail));
  const Rooted<WeakNode*> weak(mutator, WeakNode::make(mutator, tail));
  middle.set(nullptr);
  tail.set(nullptr);

  cycle();
  EXPECT_GT(count(Probe::ephemeron_woken), 0U);
  EXPECT_EQ(second->key(), first->value());
  EXPECT_EQ(second->value()->value, 3U);
  EXPECT_EQ(weak->get(), second->value());
}

TEST_P(WeakOrder, AnOldEntryCanTakeAYoungValue) {
  const Rooted<Node*> key(mutator, node(1));
  const Rooted<NodeEphemeron*> entry(mutator, NodeEphemeron::make(mutator, key, key));
  major();
  Node* const value = node(2);
  entry->set_value(mutator, value);

  EXPECT_EQ(cycle().objects_copied, 1U);
  cycle();
  EXPECT_EQ(entry->value()->value, 2U);
}

TEST_P(WeakOrder, AFinalizableObjectLosesWeakReferencesButKeepsEntriesAndItsId) {
  Rooted<Node*> object(mutator, make_list(mutator, 3));
  const Rooted<WeakNode*> weak(mutator, WeakNode::make(mutator, object));
  const Rooted<NodeEphemeron*> entry(mutator, NodeEphemeron::make(mutator, object, object));
  const ObjectId id = id_of(mutator, object.get());
  auto inspect = [&](Handle<void*> dead) {
    EXPECT_EQ(intact_length(as_node(dead)), 3U);
    EXPECT_EQ(weak->get(), nullptr);
    EXPECT_EQ(entry->value(), dead.get());
    EXPECT_EQ(find(mutator, id), dead.get());
  };
  on_death(object.get(), inspect);
  object.set(nullptr);

  cycle();
  EXPECT_EQ(run_finalizers(mutator), 1U);
  cycle();
  EXPECT_EQ(entry->key(), nullptr);
  EXPECT_EQ(find(mutator, id), nullptr);
}

TEST_P(WeakOrder, ARevivedWeakReferenceIsClearedRatherThanStale) {
  auto inspect = [](Handle<void*> dead) {
    EXPECT_EQ(static_cast<WeakNode*>(dead.get())->get(), nullptr);
  };
  {
    const Rooted<Node*> target(mutator, node(1));
    on_death(WeakNode::make(mutator, target), inspect);
  }

  cycle();
  EXPECT_EQ(count(Probe::weak_found_by_revival), 1U);
  EXPECT_EQ(run_finalizers(mutator), 1U);
}

TEST_P(WeakOrder, ACycleOnlyQueuesFinalizersAndRevivalRescuesNone) {
  int calls = 0;
  for (Node* link = make_list(mutator, 3); link != nullptr; link = link->next.get()) {
    ASSERT_TRUE(add_finalizer(mutator, link, count_call, &calls));
  }

  cycle();
  EXPECT_EQ(count(Probe::finalizer_queued), 3U);
  EXPECT_EQ(cycle().objects_survived, 3U);
  EXPECT_EQ(calls, 0);
  run_finalizers(mutator);
  EXPECT_EQ(calls, 3);
}

TEST_P(WeakOrder, AFinalizerMayAllocateAndCollect) {
  auto churn = [&](Handle<void*> dead) {
    Node* const child = node(1);
    as_node(dead)->next.store(mutator, child);
    EXPECT_GT(compact().objects_copied, 0U);
    EXPECT_EQ(intact_length(as_node(dead)), 2U);
  };
  on_death(node(2), churn);
  on_death(node(2), churn);

  cycle();
  EXPECT_EQ(run_finalizers(mutator), 2U);
}

TEST_P(WeakOrder, AResurrectedObjectIsNotFinalizedAgain) {
  Persistent<Node*> saved;
  auto resurrect = [&](Handle<void*> dead) { saved.set(mutator, as_node(dead)); };
  on_death(make_list(mutator, 3), resurrect);
  cycle();
  ASSERT_EQ(run_finalizers(mutator), 1U);

  cycle();
  EXPECT_EQ(intact_length(saved.get()), 3U);
  saved.reset();
  EXPECT_EQ(major().objects_survived, 0U);
  EXPECT_EQ(run_finalizers(mutator), 0U);
}

TEST_P(WeakOrder, AFinalizerThatThrowsLeavesTheRestQueued) {
  auto fail = [](Handle<void*> /*dead*/) { throw std::runtime_error("finalizer"); };
  on_death(node(1), fail);
  on_death(node(2), fail);
  cycle();

  EXPECT_THROW(run_finalizers(mutator), std::runtime_error);
  EXPECT_EQ(major().objects_survived, 1U);
  EXPECT_THROW(run_finalizers(mutator), std::runtime_error);
  EXPECT_EQ(run_finalizers(mutator), 0U);
}

TEST_P(WeakOrder, FinalizersCanBeCancelledAfterAMove) {
  int calls = 0;
  Rooted<Node*> object(mutator, node(1));
  ASSERT_TRUE(add_finalizer(mutator, object.get(), count_call, &calls));
  ASSERT_TRUE(add_finalizer(mutator, object.get(), count_call, &calls));
  EXPECT_EQ(cycle().objects_copied, 1U);

  EXPECT_EQ(cancel_finalizers(mutator, object.get()), 2U);
  object.set(nullptr);
  EXPECT_EQ(cycle().objects_survived, 0U);
  EXPECT_EQ(run_finalizers(mutator), 0U);
}

INSTANTIATE_TEST_SUITE_P(In, WeakOrder, ::testing::Values(Collection::minor, Collection::major),
                         [](const auto& info) { return std::string(name_of(info.param)); });

TEST(WeakCells, FollowACompaction) {
  Runtime runtime;
  Mutator& mutator = runtime.mutator;
  const Rooted<Nodes*> kept(mutator, make_sparse_blocks(runtime, 8));
  const Rooted<Node*> key(mutator, (*kept.get())[1].get());
  const Rooted<Node*> value(mutator, (*kept.get())[2].get());
  const Rooted<WeakNode*> weak(mutator, WeakNode::make(mutator, key));
  const Rooted<NodeEphemeron*> entry(mutator, NodeEphemeron::make(mutator, key, value));
  const auto before = address(key.get());

  runtime.compact();
  EXPECT_NE(address(key.get()), before);
  EXPECT_EQ(weak->get(), key.get());
  EXPECT_EQ(entry->key(), key.get());
  EXPECT_EQ(entry->value(), value.get());
}

TEST(Finalizers, RunAtExitOnlyIfAsked) {
  for (const bool asked : {false, true}) {
    bool ran = false;
    {
      Runtime runtime;
      const Rooted<Node*> live(runtime.mutator, runtime.node(1));
      const Finalizer note = [](Mutator& /*mutator*/, Handle<void*> /*object*/, void* flag) {
        *static_cast<bool*>(flag) = true;
      };
      ASSERT_TRUE(add_finalizer(runtime.mutator, live.get(), note, &ran));
      if (asked) queue_all_finalizers(runtime.mutator);
      run_finalizers(runtime.mutator);
    }
    EXPECT_EQ(ran, asked);
  }
}

}  // namespace
}  // namespace midden::test
