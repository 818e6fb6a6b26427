// Mutators on real threads. Each test waits for events, never for time to pass.

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <functional>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "thread_support.h"

namespace midden::test {
namespace {

constexpr std::size_t thread_count = 4;

// Runs `body` on several new mutators at once, while `main` waits in native code.
void run_threads(Mutator& main, const std::function<void(Mutator&, std::size_t)>& body) {
  const NativeRegion native(main);
  std::latch start(thread_count);
  std::array<std::jthread, thread_count> threads;
  for (std::size_t index = 0; index != thread_count; ++index) {
    threads[index] = std::jthread([&, index] {
      start.arrive_and_wait();
      Mutator mutator(main.heap(), "worker");
      body(mutator, index);
    });
  }
}

class Threads : public ::testing::Test, protected Runtime {
 protected:
  void join(std::thread& thread) {
    const NativeRegion native(mutator);
    thread.join();
  }
};

TEST(Nursery, IsBiggerForEachMutatorThatAllocates) {
  Config config = small_config();
  config.max_nursery_bytes = 8 * config.min_nursery_bytes;
  Runtime runtime(config);
  Mutator second(runtime.heap);
  second.enter_native();
  runtime.node(1);
  EXPECT_EQ(runtime.minor().heap.nursery_budget_bytes, config.min_nursery_bytes);

  second.leave_native();
  make_node(second, 2);
  second.enter_native();
  runtime.node(3);
  EXPECT_EQ(runtime.minor().heap.nursery_budget_bytes, 2 * config.min_nursery_bytes);
}

TEST_F(Threads, APollLetsAnothersCycleMoveItsRoots) {
  std::latch ready(1);
  std::thread worker([&] {
    Mutator self(heap);
    const Rooted<Node*> list(self, make_list(self, 10));
    const auto before = address(list.get());
    ready.count_down();
    while (address(list.get()) == before) self.poll();
    EXPECT_EQ(intact_length(list.get()), 10U);
  });
  ready.wait();

  EXPECT_EQ(minor().objects_copied, 10U);
  EXPECT_EQ(count(Probe::mutator_parked), 1U);
  join(worker);
}

TEST_F(Threads, NativeCodeKeepsItsRootsAndMayUsePinnedBytes) {
  std::latch ready(1);
  std::atomic<bool> collected = false;
  std::thread worker([&] {
    Mutator self(heap);
    const Rooted<Node*> list(self, make_list(self, 10));
    const Pinned<Bytes*> buffer(self, self.make<Bytes>(1));
    {
      const NativeRegion native(self);
      ready.count_down();
      while (!collected) ++*buffer->data();
    }
    EXPECT_EQ(intact_length(list.get()), 10U);
  });
  ready.wait();

  EXPECT_EQ(minor().objects_copied, 10U);
  EXPECT_EQ(compact().objects_copied, 10U);
  EXPECT_EQ(count(Probe::pause_beside_native), 2U);
  collected = true;
  join(worker);
}

TEST_F(Threads, APauseWaitsForANoCollectionScope) {
  std::latch ready(1);
  std::thread worker([&] {
    Mutator self(heap);
    const NoCollectionScope scope(self);
    const Node* const unrooted = make_list(self, 10);
    ready.count_down();
    while (count(Probe::safepoint_declined) == 0) self.poll();
    {
      const NativeRegion native(self);
    }
    EXPECT_EQ(count(Probe::minor), 0U);
    EXPECT_EQ(intact_length(unrooted), 10U);
  });
  ready.wait();

  EXPECT_EQ(minor().reclaimed_bytes, 10 * node_bytes);
  EXPECT_EQ(count(Probe::detach_while_awaited), 1U);
  join(worker);
}

TEST_F(Threads, NoneAttachesOrLeavesNativeCodeInsideAPause) {
  std::latch in_native(1);
  std::latch paused(1);
  std::atomic<int> running = 0;
  std::thread returning([&] {
    Mutator self(heap);
    self.enter_native();
    in_native.count_down();
    paused.wait();
    self.leave_native();
    ++running;
  });
  std::thread arriving([&] {
    paused.wait();
    const Mutator self(heap);
    ++running;
  });
  in_native.wait();

  node(1);
  walk_heap(mutator, [&](const ObjectInfo& /*info*/) {
    paused.count_down();
    spin_until([&] {
      return count(Probe::attach_during_pause) + count(Probe::native_return_during_pause) == 2;
    });
    EXPECT_EQ(running, 0);
  });
  join(returning);
  join(arriving);
  EXPECT_EQ(running, 2);
}

TEST_F(Threads, ShareALockFreeStackAcrossEachOthersCycles) {
  constexpr std::size_t pushes = 2000;
  const Persistent<Node*> top(mutator, node(0));
  run_threads(mutator, [&](Mutator& self, std::size_t /*index*/) {
    for (std::size_t i = 1; i <= pushes; ++i) {
      Node* const fresh = make_node(self, 0);
      Node* below = top->next.get();
      do {
        fresh->next.store(self, below);
        fresh->value = below != nullptr ? below->value + 1 : 1;
      } while (!top->next.compare_exchange(self, below, fresh));
      if (i % 100 == 0) self.collect(i % 500 == 0 ? Collection::compacting : Collection::minor);
    }
  });

  EXPECT_EQ(intact_length(top->next.get()), thread_count * pushes);
  EXPECT_EQ(last_cycle.number, thread_count * pushes / 100);
}

TEST_F(Threads, LeaveTheirStoresBehindWhenTheyDetach) {
  const Persistent<Nodes*> table(mutator, mutator.make<Nodes>(1000));
  major();
  run_threads(mutator, [&](Mutator& self, std::size_t index) {
    for (std::size_t i = index; i < table->size(); i += thread_count) {
      Node* const fresh = make_node(self, i);
      (*table.get())[i].store(self, fresh);
    }
  });

  EXPECT_EQ(minor().objects_copied, table->size());
  for (std::uint64_t i = 0; const Member<Node*>& slot : *table.get()) ASSERT_EQ(slot->value, i++);
}

TEST_F(Threads, AgreeOnEveryIdThatTheyRaceFor) {
  constexpr std::size_t length = 2000;
  const Persistent<Node*> list(mutator, make_list(mutator, length));
  std::array<std::vector<ObjectId>, thread_count> seen;
  run_threads(mutator, [&](Mutator& self, std::size_t index) {
    for (Rooted<Node*> at(self, list.get()); at.get() != nullptr; at.set(at->next.get())) {
      seen[index].push_back(id_of(self, at.get()));
      if (at->value % 500 == 0) self.collect(Collection::minor);
    }
  });

  EXPECT_EQ(count(Probe::id_assigned), length);
  EXPECT_GT(count(Probe::id_moved), 0U);
  for (const std::vector<ObjectId>& ids : seen) EXPECT_TRUE(ids == seen[0]);
}

TEST_F(Threads, RunEachFinalizerOnceBetweenThem) {
  constexpr std::size_t per_thread = 200;
  std::array<std::atomic<int>, thread_count * per_thread> calls{};
  const Finalizer note = [](Mutator& /*mutator*/, Handle<void*> object, void* counters) {
    ++static_cast<std::atomic<int>*>(counters)[static_cast<Node*>(object.get())->value];
  };
  run_threads(mutator, [&](Mutator& self, std::size_t index) {
    for (std::size_t i = 0; i != per_thread; ++i) {
      EXPECT_TRUE(add_finalizer(self, make_node(self, index * per_thread + i), note, calls.data()));
    }
    self.collect();
    run_finalizers(self);
  });

  for (const std::atomic<int>& times : calls) ASSERT_EQ(times, 1);
}

TEST_F(Threads, NeedNoMutatorToMoveOrDestroyAPersistent) {
  std::vector<Persistent<Node*>> handles(500);
  for (Persistent<Node*>& handle : handles) handle.set(mutator, node(1));
  std::atomic<bool> done = false;
  std::thread stranger([&] {
    spin_until([&] { return count(Probe::major) != 0; });
    while (!handles.empty()) handles.erase(handles.begin());
    done = true;
  });

  while (!done) major();
  join(stranger);
  EXPECT_EQ(major().objects_survived, 0U);
}

TEST_F(Threads, NeverRunOutOfMemoryWhileTheLiveDataFits) {
  Config config = small_config();
  config.heap_limit_bytes = 32 * config.block_bytes;
  Runtime tight(config);
  run_threads(tight.mutator, [](Mutator& self, std::size_t /*index*/) {
    for (int round = 0; round != 100; ++round) ASSERT_EQ(intact_length(make_list(self, 500)), 500U);
  });

  EXPECT_GT(tight.last_cycle.number, 10U);
}

TEST(SlowMutator, IsNamedAndThenWaitedFor) {
  struct Report : Observer {
    void on_slow_mutator(std::string_view name, std::chrono::milliseconds /*waited*/) override {
      names += name;
      made.count_down();
    }
    std::string names;
    std::latch made{1};
  } report;
  Config config = small_config();
  config.slow_mutator_after = std::chrono::milliseconds(1);
  config.observer = &report;
  Heap heap(config);
  Mutator main(heap, "main");
  Mutator blameless(heap, "blameless");
  blameless.enter_native();
  std::latch attached(1);
  const std::jthread worker([&] {
    const Mutator self(heap, "blocked outside a native region, with a long name");
    attached.count_down();
    report.made.wait();
    EXPECT_EQ(heap.probes()[Probe::major], 0U);
  });
  attached.wait();

  EXPECT_TRUE(main.collect());
  EXPECT_EQ(report.names, "blocked outside a native region");
}

}  // namespace
}  // namespace midden::test
