// Every allocation is a safepoint, even one that fits the mutator's buffer.

#include <gtest/gtest.h>

#include <latch>

#include "thread_support.h"

namespace midden::test {
namespace {

// The mutator has room in its buffer, and a pause is waiting for it.
class AwaitedMutator : public ::testing::Test, Observer {
 protected:
  AwaitedMutator() {
    make_node(mutator, 1);
    leader_ = std::thread([this] { Mutator(heap).collect(Collection::minor); });
    named_.wait();
  }
  void TearDown() override { join_in_native(mutator, leader_); }

  Heap heap{impatient()};
  Mutator mutator{heap};

 private:
  Config impatient() {
    Config config = small_config();
    config.slow_mutator_after = std::chrono::milliseconds(1);
    config.observer = this;
    return config;
  }

  void on_slow_mutator(std::string_view /*name*/, std::chrono::milliseconds /*waited*/) override {
    named_.count_down();
  }

  std::latch named_{1};
  std::thread leader_;
};

TEST_F(AwaitedMutator, StopsAtItsNextAllocation) {
  make_node(mutator, 2);
  EXPECT_EQ(heap.probes()[Probe::minor], 1U);
}

TEST_F(AwaitedMutator, StopsWhenItFindsNoFinalizerToRun) {
  EXPECT_EQ(run_finalizers(mutator), 0U);
  EXPECT_EQ(heap.probes()[Probe::minor], 1U);
}

TEST_F(AwaitedMutator, StopsToAddExternalBytes) {
  mutator.add_external_bytes(1);
  EXPECT_EQ(heap.probes()[Probe::minor], 1U);
}

TEST_F(AwaitedMutator, FillsItsBufferInAScopeAndStopsAfterIt) {
  {
    const NoCollectionScope scope(mutator);
    EXPECT_EQ(intact_length(make_list(mutator, 100)), 100U);
    EXPECT_EQ(mutator.heap_stats().used_block_bytes, heap.config().block_bytes);
  }
  EXPECT_NE(mutator.make<Bytes>(5), nullptr);
  EXPECT_EQ(heap.probes()[Probe::minor], 1U);
}

}  // namespace
}  // namespace midden::test
