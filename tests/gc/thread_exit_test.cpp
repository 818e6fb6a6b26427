// Threads that end with mutators attached.

#include <gtest/gtest.h>
#include <pthread.h>

#include <latch>
#include <memory>
#include <optional>

#include "thread_support.h"

namespace midden::test {
namespace {

// A thread's state, which outlives the thread.
struct Attachment {
  explicit Attachment(Heap& heap) : mutator(heap), list(mutator, make_list(mutator, 10)) {}

  Mutator mutator;
  Rooted<Node*> list;
  std::optional<NoCollectionScope> scope;
};

TEST(ThreadExit, DetachesInAnyStateAndKeepsTheStores) {
  for (const unsigned state : {0U, 1U, 2U, 3U}) {
    std::unique_ptr<Attachment> left;  // outlives the heap
    Runtime runtime;
    const Persistent<Node*> old(runtime.mutator, runtime.node(1));
    runtime.major();
    std::thread([&] {
      left = std::make_unique<Attachment>(runtime.heap);
      old->next.store(left->mutator, make_node(left->mutator, 2));
      if ((state & 1U) != 0) left->scope.emplace(left->mutator);
      if ((state & 2U) != 0) left->mutator.enter_native();
    }).join();

    ASSERT_EQ(runtime.count(Probe::thread_ended_attached), 1U);
    EXPECT_EQ(runtime.minor().objects_copied, 1U);
    EXPECT_EQ(old->next->value, 2U);
  }
}

TEST(ThreadExit, ReleasesAPauseThatWaitsInEitherHeap) {
  Runtime first;
  Runtime second;
  std::optional<Mutator> in_first;
  std::optional<Mutator> in_second;
  std::latch attached(1);
  std::thread worker([&] {
    in_first.emplace(first.heap).enter_native();
    in_second.emplace(second.heap);
    attached.count_down();
    spin_until([&] { return first.count(Probe::major) != 0; });
  });
  attached.wait();
  first.major();
  second.major();
  worker.join();
  EXPECT_EQ(first.count(Probe::thread_ended_attached), 1U);
  EXPECT_EQ(second.count(Probe::thread_ended_attached), 1U);
}

TEST(ThreadExit, ComesAfterTheEmbeddersOwnDestructor) {
  Runtime runtime;
  pthread_key_t key{};
  pthread_key_create(&key, [](void* value) {
    const std::unique_ptr<Attachment> attachment(static_cast<Attachment*>(value));
    EXPECT_EQ(intact_length(make_list(attachment->mutator, 1000)), 1000U);
  });
  std::thread([&] { pthread_setspecific(key, new Attachment(runtime.heap)); }).join();
  pthread_key_delete(key);
  EXPECT_EQ(runtime.count(Probe::thread_ended_attached), 0U);
  EXPECT_EQ(runtime.major().objects_survived, 0U);
}

TEST(ThreadExit, MayRaceWithAThreadThatTakesTheMutatorOver) {
  Heap heap(small_config());
  for (int i = 0; i != 300; ++i) {
    std::unique_ptr<Mutator> handed_over;
    std::latch ready(1);
    std::jthread giver([&] {
      handed_over = std::make_unique<Mutator>(heap);
      handed_over->enter_native();
      ready.count_down();
    });
    ready.wait();
    if (i % 3 == 0) giver.join();
    if (i % 2 == 0) {
      handed_over->leave_native();
      EXPECT_EQ(intact_length(make_list(*handed_over, 10)), 10U);
      handed_over->collect(Collection::minor);
    }
    handed_over.reset();
  }
  EXPECT_NE(heap.probes()[Probe::thread_ended_attached], 0U);
}

TEST(ThreadExitDeathTest, LeavesARunningMutatorUnusable) {
  Heap heap(small_config());
  std::unique_ptr<Mutator> left;
  std::thread([&] {
    left = std::make_unique<Mutator>(heap);
    make_node(*left, 1);
  }).join();
  EXPECT_DEATH(make_node(*left, 2), "not used after its thread has ended");
}

}  // namespace
}  // namespace midden::test
