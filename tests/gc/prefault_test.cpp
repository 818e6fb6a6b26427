// The memory that a minor copies into is faulted in before its pause, and no sooner than it must
// be.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include "support.h"

namespace midden::test {
namespace {

constexpr std::size_t nursery_bytes = 32 * mib;
constexpr std::size_t old_bytes = 64 * mib;
constexpr std::size_t chunk_bytes = 4 * kib;
// Several huge pages, since a touch brings in a whole one.
constexpr std::size_t survivor_bytes = 7 * mib;

Config copying() {
  Config config{.heap_limit_bytes = gib,
                .initial_nursery_bytes = nursery_bytes,
                .min_nursery_bytes = nursery_bytes,
                .max_nursery_bytes = nursery_bytes};
  config.promotion = PromotionMode::copying;
  return config;
}

// A heap whose last minor copied so many bytes, and whose next will copy them again.
class GrowingHeap {
 public:
  explicit GrowingHeap(const Config& config, std::size_t live_bytes = survivor_bytes)
      : runtime(config),
        old_(runtime.mutator, runtime.mutator.make<Bytes>(old_bytes)),
        live_(runtime.mutator) {
    runtime.major();
    live_.set(make_list(runtime.mutator, live_bytes / node_bytes));
    runtime.minor();
  }

  Bytes* make_chunk() {
    return runtime.mutator.make<Bytes>(chunk_bytes - object_bytes(type_of<Bytes>, 0));
  }

  void allocate(std::size_t bytes) {
    for (std::size_t i = 0; i != bytes / chunk_bytes; ++i) {
      ASSERT_NE(make_chunk(), nullptr);
    }
  }

  // Stops one block short of the next cycle, so that the heap can be seen as its pause finds it.
  HeapStats fill_nursery() {
    allocate(runtime.mutator.heap_stats().nursery_budget_bytes - Config{}.block_bytes);
    EXPECT_EQ(runtime.last_cycle.cause, Cause::requested);
    return runtime.mutator.heap_stats();
  }

  Runtime runtime;

 private:
  Rooted<Bytes*> old_;
  Rooted<Node*> live_;
};

TEST(Prefault, LeavesThePauseNothingToBack) {
  for (const std::size_t range_blocks : {std::size_t{1}, Config{}.range_blocks}) {
    Config config = copying();
    config.range_blocks = range_blocks;
    GrowingHeap heap(config);
    const HeapStats before = heap.fill_nursery();
    EXPECT_NE(heap.runtime.count(Probe::to_space_prefaulted), 0U);

    const CycleStats minor = heap.runtime.minor();
    EXPECT_GE(minor.copied_bytes + node_bytes, survivor_bytes);
    EXPECT_EQ(minor.heap.backed_bytes + minor.returned_bytes, before.backed_bytes) << range_blocks;
  }
}

TEST(Prefault, HasTheKernelSupplyThePages) {
  if (madvise(nullptr, 0, MADV_POPULATE_WRITE) != 0) GTEST_SKIP() << "this takes Linux 5.14";
  GrowingHeap heap(copying());
  heap.fill_nursery();
  const std::uintptr_t newest = address(heap.runtime.node(0));
  EXPECT_EQ(resident_bytes(newest, survivor_bytes), survivor_bytes);
}

TEST(Prefault, WaitsForTheEndOfTheNursery) {
  GrowingHeap heap(copying());
  heap.allocate(nursery_bytes * 2 / 3);
  EXPECT_EQ(heap.runtime.count(Probe::to_space_prefaulted), 0U);
}

TEST(Prefault, RisksNoMoreThanATwelfthOfTheHeapAndARange) {
  const Config config = copying();
  GrowingHeap heap(config, nursery_bytes / 2);
  const HeapStats full = heap.fill_nursery();
  EXPECT_NE(heap.runtime.count(Probe::to_space_prefaulted), 0U);
  EXPECT_LE(full.backed_bytes - full.used_block_bytes,
            (full.old_bytes + nursery_bytes) / 12 + config.range_blocks * config.block_bytes);
}

TEST(Prefault, BacksNothingPastTheHeapLimit) {
  Config config = copying();
  config.heap_limit_bytes = 128 * mib;
  GrowingHeap heap(config);
  const NoCollectionScope overrun(heap.runtime.mutator);
  while (heap.make_chunk() != nullptr) {
  }
  EXPECT_NE(heap.runtime.count(Probe::to_space_prefaulted), 0U);
  EXPECT_LE(heap.runtime.mutator.heap_stats().backed_bytes, config.heap_limit_bytes);
}

TEST(Prefault, IsOffWithTheLazySweep) {
  Config config = copying();
  config.lazy_sweep = false;
  GrowingHeap heap(config);
  const HeapStats before = heap.fill_nursery();
  // The pages beside a large object are committed with it.
  EXPECT_LT(before.backed_bytes - before.used_block_bytes, config.block_bytes);
  EXPECT_EQ(heap.runtime.count(Probe::to_space_prefaulted), 0U);
}

}  // namespace
}  // namespace midden::test
