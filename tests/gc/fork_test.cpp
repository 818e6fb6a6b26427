// A fork beside other threads. The child must be able to go on with every heap.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <array>
#include <cstring>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>

#include "thread_support.h"

namespace midden::test {
namespace {

// Threads that use all of a heap's locks, and lead pauses, for as long as this lives.
class BusyThreads {
 public:
  BusyThreads(Heap& heap, const Persistent<Nodes*>& table) {
    for (std::size_t index = 0; index != threads_.size(); ++index) {
      threads_[index] = std::jthread([&heap, &table, index](const std::stop_token& stop) {
        while (!stop.stop_requested()) work(heap, table, index);
      });
    }
  }

 private:
  static constexpr std::size_t count = 3;

  static void work(Heap& heap, const Persistent<Nodes*>& table, std::size_t first_slot) {
    Mutator self(heap, "busy");
    const RootCallback callback(self, "busy", [](Visitor& /*visitor*/) {});
    for (std::size_t slot = first_slot; slot < table->size(); slot += count) {
      const Persistent<Node*> list(self, make_list(self, 200));
      (*table.get())[slot].store(self, list.get());
      EXPECT_NE(id_of(self, list.get()), ObjectId::none);
      EXPECT_TRUE(add_finalizer(self, list.get(), [](Mutator&, Handle<void*>, void*) {}, nullptr));
      run_finalizers(self);
      const NativeRegion native(self);
    }
  }

  std::array<std::jthread, count> threads_;
};

Config config_for_forks() {
  Config config = small_config();
  config.helpers = 2;
  config.helper_wake_slots = 1000;
  config.range_blocks = 4;
  return config;
}

class Fork : public ::testing::Test {
 protected:
  explicit Fork(const Config& config = config_for_forks())
      : heap(std::make_unique<Heap>(config)),
        mutator(std::make_unique<Mutator>(*heap, "main")),
        table(*mutator, mutator->make<Nodes>(300)) {}

  std::uint64_t count(Probe probe) const { return heap->probes()[probe]; }

  // New threads are given the stacks of those that the child lacks.
  static void overwrite_free_stacks() {
#if !defined(MIDDEN_TSAN)
    constexpr std::size_t thread_count = 6;
    std::latch all_started(thread_count);
    std::array<std::jthread, thread_count> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        std::array<char, 64 * kib> frame{};
        explicit_bzero(frame.data(), frame.size());
        all_started.arrive_and_wait();
      });
    }
#endif
  }

  // TSan's child may start no thread, so there only the parent is tested.
  void use_heap([[maybe_unused]] Mutator& self) {
#if !defined(MIDDEN_TSAN)
    overwrite_free_stacks();
    walk_heap(self, [](const ObjectInfo& info) { EXPECT_NE(info.type->name, nullptr); });
    for (const Collection kind : {Collection::minor, Collection::compacting}) {
      EXPECT_EQ(intact_length(make_list(self, 60'000)), 60'000U);
      self.collect(kind);
      for (const Member<Node*>& list : *table.get()) {
        EXPECT_TRUE(list.get() == nullptr || intact_length(list.get()) == 200);
      }
    }
    run_finalizers(self);
    EXPECT_NE(id_of(self, table.get()), ObjectId::none);
#endif
  }

  void use_and_destroy_heap() {
    use_heap(*mutator);
#if !defined(MIDDEN_TSAN)
    mutator.reset();
    heap.reset();
#endif
  }

  void await_in_native(pid_t child) {
    const NativeRegion native(*mutator);
    EXPECT_EQ(status_of(child), 0);
  }

  void fork_beside_busy_threads(int times) {
    std::optional<BusyThreads> busy(std::in_place, *heap, table);
    for (int i = 0; i != times && !HasFailure(); ++i) {
      const bool native = i % 2 == 0;
      if (native) mutator->enter_native();
      const pid_t child = fork_with_alarm();
      if (native) mutator->leave_native();
      if (child == 0) {
        use_and_destroy_heap();
        exit_child();
      }
      await_in_native(child);
    }
    const NativeRegion native(*mutator);
    busy.reset();
  }

  std::unique_ptr<Heap> heap;
  std::unique_ptr<Mutator> mutator;
  Persistent<Nodes*> table;
};

TEST_F(Fork, BesideThreadsThatAllocateAndCollect) { fork_beside_busy_threads(40); }

#if !defined(MIDDEN_TSAN)

class InstrumentedFork : public Fork {
 protected:
  InstrumentedFork() : Fork(verified()) {}

  static Config verified() {
    Config config = config_for_forks();
    config.instruments.verify = config.instruments.supervised = true;
    return config;
  }
};

TEST_F(InstrumentedFork, BesideThreadsThatMakeHeaps) {
  const std::jthread maker([](const std::stop_token& stop) {
    while (!stop.stop_requested()) Runtime(verified()).major();
  });
  fork_beside_busy_threads(10);
}

TEST_F(Fork, ByTwoUnattachedThreadsAtOnceAndThenByTheirChildren) {
  const NativeRegion native(*mutator);
  const BusyThreads busy(*heap, table);
  const auto attach_and_use = [&] {
    Mutator self(*heap);
    use_heap(self);
  };
  const auto fork_twice = [&] {
    EXPECT_EQ(status_in_child([&] {
                attach_and_use();
                std::thread([&] { EXPECT_EQ(status_in_child(attach_and_use), 0); }).join();
              }),
              0);
  };
  for (int i = 0; i != 5; ++i) {
    const std::jthread first(fork_twice);
    const std::jthread second(fork_twice);
  }
}

TEST_F(Fork, IsNoSafepointThoughAPauseWaits) {
  const Node* const unrooted = make_list(*mutator, 10);
  std::thread leader([&] { Mutator(*heap).collect(); });
  {
    const NoCollectionScope scope(*mutator);
    while (count(Probe::safepoint_declined) == 0) mutator->poll();
  }
  EXPECT_EQ(status_in_child([&] {
              EXPECT_EQ(count(Probe::major), 0U);
              EXPECT_EQ(intact_length(unrooted), 10U);
              EXPECT_EQ(count(Probe::mutator_lost_to_fork), 1U);
              EXPECT_EQ(count(Probe::fork_left_mutator_running), 0U);
              use_and_destroy_heap();
            }),
            0);
  EXPECT_EQ(count(Probe::major), 0U);
  join_in_native(*mutator, leader);
}

struct BlockedInConstructor {
  BlockedInConstructor(std::latch* begun, std::mutex* awaited) noexcept {
    begun->count_down();
    const std::lock_guard lock(*awaited);
    is_built = true;
  }
  ~BlockedInConstructor() { EXPECT_TRUE(is_built); }

  bool is_built = false;

  static constexpr Layout layout() { return {.name = "Blocked", .mobility = Mobility::non_moving}; }
};

TEST_F(InstrumentedFork, GoesAheadBesideAMutatorThatWaitsForTheForkingThread) {
  mutator->collect();
  std::mutex held;
  std::latch begun(1);
  std::unique_lock lock(held);
  std::unique_ptr<Mutator> other;
  std::thread blocked([&] {
    other = std::make_unique<Mutator>(*heap);
    Node* const list = make_list(*other, 200);
    (*table.get())[0].store(*other, list);
    std::ignore = other->make<BlockedInConstructor>(&begun, &held);
    other.reset();
  });
  begun.wait();
  EXPECT_EQ(status_in_child([&] {
              EXPECT_EQ(count(Probe::fork_left_mutator_running), 1U);
              use_heap(*mutator);
              EXPECT_EQ(intact_length((*table.get())[0].get()), 200U);
              use_and_destroy_heap();
              other.reset();
            }),
            0);
  lock.unlock();
  join_in_native(*mutator, blocked);
}

TEST_F(Fork, BesideAMutatorThatStoresAndNeverPolls) {
  mutator->collect();
  std::latch begun(1);
  std::atomic<bool> done = false;
  std::thread storer([&] {
    Mutator self(*heap);
    Node* const list = make_list(self, 200);
    begun.count_down();
    for (std::size_t i = 0; !done; ++i) (*table.get())[i % table->size()].store(self, list);
  });
  begun.wait();
  EXPECT_EQ(status_in_child([&] {
              mutator->collect(Collection::minor);
              EXPECT_EQ(count(Probe::minor), 0U);
              use_and_destroy_heap();
            }),
            0);
  done = true;
  join_in_native(*mutator, storer);
}

TEST_F(Fork, DropsTheRootsOnTheStackOfAThreadThatNeverAttached) {
  Persistent<Node*> handed_over(*mutator, make_node(*mutator, 1));
  std::latch moved(1);
  std::latch forked(1);
  const std::jthread holder([&] {
    const Persistent<Node*> own(std::move(handed_over));
    moved.count_down();
    forked.wait();
  });
  moved.wait();
  EXPECT_EQ(status_in_child([&] {
              mutator->collect();
              walk_heap(*mutator,
                        [&](const ObjectInfo& info) { EXPECT_EQ(info.object, table.get()); });
              use_and_destroy_heap();
            }),
            0);
  forked.count_down();
}

TEST_F(Fork, ByAWorkerKeepsTheRootsOnTheMainStack) {
  const Rooted<Node*> rooted(*mutator, make_list(*mutator, 10));
  const Persistent<Node*> persistent(*mutator, make_list(*mutator, 20));
  std::thread worker([&] {
    std::optional<Mutator> self(*heap);
    EXPECT_EQ(status_in_child([&] {
                use_heap(*self);
                EXPECT_EQ(intact_length(rooted.get()), 10U);
                EXPECT_EQ(intact_length(persistent.get()), 20U);
                self.reset();
                heap.reset();
                mutator.reset();
              }),
              0);
  });
  join_in_native(*mutator, worker);
}

TEST_F(Fork, InsideAPause) {
  std::optional<BusyThreads> busy(std::in_place, *heap, table);
  const std::thread::id main = std::this_thread::get_id();
  std::optional<pid_t> child;
  const RootCallback forks(*mutator, "forks", [&](Visitor& /*visitor*/) {
    if (std::this_thread::get_id() == main && !child) child = fork_with_alarm();
  });
  while (count(Probe::minor) == 0) mutator->poll();
  mutator->collect();
  if (child == 0) {
    use_and_destroy_heap();
    exit_child();
  }
  await_in_native(child.value_or(-1));
  const NativeRegion native(*mutator);
  busy.reset();
}

TEST(ForkingObserver, LeavesAChildThatWaitsForNobody) {
  struct Forker : Observer {
    void on_slow_mutator(std::string_view /*name*/, std::chrono::milliseconds /*waited*/) override {
      child = fork_with_alarm();
      if (child != 0) forked.count_down();
    }
    pid_t child = -1;
    std::latch forked{1};
  } forker;
  Config config = small_config();
  config.slow_mutator_after = std::chrono::milliseconds(1);
  config.observer = &forker;
  Heap heap(config);
  Mutator main(heap);
  std::latch attached(1);
  const std::jthread slow([&] {
    const Mutator self(heap);
    attached.count_down();
    forker.forked.wait();
  });
  attached.wait();
  main.collect();
  if (forker.child == 0) exit_child();
  EXPECT_EQ(status_of(forker.child), 0);
}

TEST_F(Fork, LetsAPauseThatMakesAHeapGoFirst) {
  std::latch in_pause(1);
  const std::function<void()> make_heaps = [&] {
    in_pause.count_down();
    for (int i = 0; i != 200; ++i) const Heap other(small_config());
  };
  std::ignore = mutator->make<OnDestruction>(&make_heaps);
  mutator->enter_native();
  const std::jthread leader([&] { Mutator(*heap).collect(); });
  in_pause.wait();
  EXPECT_EQ(status_in_child([&] {
              mutator->leave_native();
              use_and_destroy_heap();
            }),
            0);
}

TEST_F(Fork, GivesUpOnAPauseThatWaitsForTheForkingThread) {
  std::latch in_pause(1);
  std::latch forked(1);
  const std::function<void()> block = [&] {
    in_pause.count_down();
    forked.wait();
  };
  std::ignore = mutator->make<OnDestruction>(&block);
  mutator->enter_native();
  const std::jthread leader([&] { Mutator(*heap).collect(); });
  in_pause.wait();
  EXPECT_EQ(status_in_child([&] {
              EXPECT_DEATH(mutator->leave_native(), "whose pause the fork cut off");
              mutator.reset();
              heap.reset();
              EXPECT_EQ(Runtime().major().number, 1U);
            }),
            0);
  forked.count_down();
}

#endif

// Opening a FIFO blocks until it has a reader. A heap that held the process-wide lock meanwhile
// would block every fork, and every other heap.
TEST(ProcessLock, IsFreeWhileAHeapWaitsForItsTracesReader) {
  const std::string fifo = ::testing::TempDir() + "midden-trace-" + std::to_string(getpid());
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  Config config = small_config();
  config.instruments = {.trace_file = fifo, .supervised = true};
  std::thread tracing([&] { const Heap heap(config); });
  std::this_thread::sleep_for(std::chrono::milliseconds(200));

  auto other = std::async(std::launch::async, [] { const Runtime runtime; });
  EXPECT_EQ(other.wait_for(std::chrono::seconds(30)), std::future_status::ready);
  const int reader = open(fifo.c_str(), O_RDONLY);
  tracing.join();
  close(reader);
  unlink(fifo.c_str());
}

}  // namespace
}  // namespace midden::test
