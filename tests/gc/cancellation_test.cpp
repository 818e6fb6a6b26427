// pthread_cancel acts in the thread's own code, and never inside a call into the library.

#include <gtest/gtest.h>
#include <pthread.h>

#include <latch>
#include <tuple>

#include "thread_support.h"

namespace midden::test {
namespace {

// Runs `body` on a thread with a cancellation pending, which must still be pending at its end.
std::thread start_cancelled(std::function<void()> body) {
  return std::thread([body = std::move(body)] {
    struct Unwinding {
      bool body_ended = false;
      ~Unwinding() { EXPECT_TRUE(body_ended); }
    } unwinding;
    pthread_cancel(pthread_self());
    body();
    unwinding.body_ended = true;
    pthread_testcancel();
    ADD_FAILURE() << "the cancellation was lost";
  });
}

TEST(Cancellation, WaitsWhileAMutatorIsParked) {
  Runtime runtime;
  std::latch attached(1);
  std::thread worker = start_cancelled([&] {
    Mutator self(runtime.heap);
    attached.count_down();
    while (runtime.count(Probe::heap_walked) == 0) self.poll();
  });
  attached.wait();
  runtime.node(1);
  // A wait that ends at once reaches no cancellation point.
  walk_heap(runtime.mutator, [](const ObjectInfo& /*info*/) { usleep(20'000); });
  join_in_native(runtime.mutator, worker);
  EXPECT_EQ(runtime.major().number, 1U);
}

TEST(Cancellation, WaitsForTheEmbeddersCodeAndForTheHeapsEnd) {
  struct Watcher : Observer {
    void on_cycle(const CycleStats& /*cycle*/) override { pthread_testcancel(); }
  } watcher;
  const std::function<void()> cancellation_point = pthread_testcancel;
  start_cancelled([&] {
    Config config = small_config();
    config.observer = &watcher;
    config.helpers = 1;
    config.helper_wake_slots = 1;
    config.instruments.trace_file = "/dev/null";
    config.instruments.supervised = true;
    Heap heap(config);
    Mutator self(heap);
    const RootCallback roots(self, "roots", [](Visitor& /*visitor*/) { pthread_testcancel(); });
    std::ignore = self.make<OnDestruction>(&cancellation_point);
    self.collect();
    std::ignore = self.make<OnDestruction>(&cancellation_point);
    walk_heap(self, [](const ObjectInfo& /*info*/) { pthread_testcancel(); });
  }).join();
}

TEST(Cancellation, UnwindsAFinalizerInANativeRegion) {
  Runtime runtime;
  const Finalizer blocks = [](Mutator& self, Handle<void*> /*object*/, void* /*data*/) {
    const NativeRegion native(self);
    pthread_cancel(pthread_self());
    pthread_testcancel();
  };
  ASSERT_TRUE(add_finalizer(runtime.mutator, runtime.node(1), blocks, nullptr));
  runtime.major();
  std::thread worker([&] {
    Mutator self(runtime.heap);
    run_finalizers(self);
    ADD_FAILURE() << "the finalizer was not cancelled";
  });
  join_in_native(runtime.mutator, worker);
  EXPECT_EQ(runtime.major().objects_survived, 0U);
}

}  // namespace
}  // namespace midden::test
