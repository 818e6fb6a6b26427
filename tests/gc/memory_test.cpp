// How much memory a heap takes, when it gives it back, and what happens when there is no more.

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "new_watch.h"
#include "support.h"

namespace midden::test {
namespace {

Config limited_to_blocks(std::size_t blocks) {
  Config config = small_config();
  config.heap_limit_bytes = blocks * config.block_bytes;
  return config;
}

// Grows a list until an allocation fails, and gives its length.
std::size_t fill(Mutator& mutator, Rooted<Node*>& list) {
  std::size_t length = 0;
  while (Node* const node = make_node(mutator, length + 1)) {
    node->next.store(mutator, list.get());
    list.set(node);
    ++length;
  }
  return length;
}

TEST(Limit, FailsOneAllocationAndLeavesTheHeapUsable) {
  for (const auto& [compaction, promotion] :
       {std::pair(true, PromotionMode::copying), std::pair(false, PromotionMode::copying),
        std::pair(true, PromotionMode::adaptive), std::pair(false, PromotionMode::adaptive)}) {
    Config config = limited_to_blocks(64);
    config.compaction = compaction;
    config.promotion = promotion;
    Runtime runtime(config);
    for (std::uint64_t round = 1; round <= 2; ++round) {
      Rooted<Node*> list(runtime.mutator);
      const std::size_t length = fill(runtime.mutator, list);

      EXPECT_EQ(runtime.count(Probe::out_of_memory), round);
      EXPECT_EQ(intact_length(list.get()), length);
      EXPECT_GT(length * node_bytes, config.heap_limit_bytes * 9 / 10);
      EXPECT_LE(runtime.mutator.heap_stats().used_block_bytes, config.heap_limit_bytes);
    }
    const bool copies = promotion == PromotionMode::copying;
    EXPECT_GT(runtime.count(copies ? Probe::copy_found_no_room : Probe::promoted_traced), 0U);
  }
}

TEST(Limit, CompactsToMakeRoomForALargeObject) {
  Config config = limited_to_blocks(64);
  config.sparse_block_percent = 0;
  Runtime runtime(config);
  const Rooted<Nodes*> kept(runtime.mutator, make_sparse_blocks(runtime, 40));

  EXPECT_NE(runtime.mutator.make<Bytes>(48 * config.block_bytes), nullptr);
  EXPECT_GT(runtime.last_cycle.blocks_evacuated, 30U);
  EXPECT_EQ(runtime.last_cycle.cause, Cause::heap_limit);
  for (std::uint64_t i = 0; const Member<Node*>& slot : *kept.get()) ASSERT_EQ(slot->value, i++);
}

TEST(Limit, FailsWithoutCollectingInANoCollectionScope) {
  Runtime runtime(limited_to_blocks(16));
  {
    const NoCollectionScope scope(runtime.mutator);
    Rooted<Node*> list(runtime.mutator);
    fill(runtime.mutator, list);
    EXPECT_EQ(runtime.last_cycle.number, 0U);
  }
  EXPECT_NE(runtime.node(1), nullptr);
}

TEST(Limit, RefusesSizesThatOverflowWithoutCollecting) {
  Runtime runtime;
  Mutator& mutator = runtime.mutator;
  runtime.node(1);  // so that a size which wrapped would fit the open buffer

  for (std::size_t slack = 0; slack != 32; ++slack) {
    EXPECT_EQ(mutator.make<Bytes>(SIZE_MAX - slack), nullptr);
    EXPECT_EQ(mutator.make<Nodes>(SIZE_MAX / word_bytes + 1 + slack), nullptr);
  }
  EXPECT_EQ(mutator.make<Bytes>(runtime.heap.config().heap_limit_bytes), nullptr);
  EXPECT_EQ(runtime.count(Probe::size_refused), 65U);
  EXPECT_EQ(runtime.last_cycle.number, 0U);
}

TEST(Limit, BookkeepingThatCannotBeAllocatedFailsOnlyItsCall) {
  Runtime runtime;
  const Rooted<Node*> node(runtime.mutator, runtime.node(1));
  const Finalizer nothing = [](Mutator& /*mutator*/, Handle<void*> /*object*/, void* /*data*/) {};
  {
    const NewWatch no_memory(0);
    EXPECT_EQ(id_of(runtime.mutator, node.get()), ObjectId::none);
    EXPECT_FALSE(add_finalizer(runtime.mutator, node.get(), nothing, nullptr));
    EXPECT_EQ(runtime.compact().objects_survived, 1U);
  }
  EXPECT_NE(id_of(runtime.mutator, node.get()), ObjectId::none);
}

TEST(Pacing, ASmallProgramNeverCollects) {
  Runtime runtime({.heap_limit_bytes = gib});
  const auto allocate = [&](std::size_t bytes) {
    for (std::size_t i = 0; i != bytes / kib; ++i) {
      ASSERT_NE(runtime.mutator.make<Bytes>(kib - object_bytes(type_of<Bytes>, 0)), nullptr);
    }
  };
  allocate(16 * mib);
  EXPECT_EQ(runtime.last_cycle.number, 0U);
  allocate(kib);
  EXPECT_EQ(runtime.count(Probe::nursery_full), 1U);
}

TEST(Pacing, GarbageOfAnyKindIsCollectedWellBeforeTheLimit) {
  const Config config = small_config();
  for (const Mobility mobility : {Mobility::movable, Mobility::non_moving}) {
    for (const std::size_t bytes : {config.block_bytes / 8, 8 * config.block_bytes}) {
      const Type type{.fixed_bytes = static_cast<std::uint32_t>(bytes), .mobility = mobility};
      Runtime runtime(config);
      for (std::size_t total = 0; total < 2 * config.heap_limit_bytes; total += bytes) {
        ASSERT_NE(runtime.mutator.allocate(type), nullptr);
      }
      EXPECT_EQ(runtime.count(Probe::limit_reached), 0U);
    }
  }
}

struct Buffer {
  static constexpr std::size_t external_bytes = 64 * kib;

  explicit Buffer(Heap& heap) noexcept : heap(heap) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { heap.remove_external_bytes(external_bytes); }

  Heap& heap;

  static constexpr Layout layout() { return {"Buffer", {}, Mobility::non_moving}; }
};

TEST(Pacing, ExternalBytesGetTheirOwnersDestroyed) {
  Runtime runtime;
  const Config& config = runtime.heap.config();
  const std::size_t bound = config.min_old_growth_bytes + config.max_nursery_bytes;
  for (std::size_t total = 0; total < 10 * bound; total += Buffer::external_bytes) {
    runtime.mutator.add_external_bytes(Buffer::external_bytes);
    ASSERT_NE(runtime.mutator.make<Buffer>(runtime.heap), nullptr);
    ASSERT_LE(runtime.mutator.heap_stats().external_bytes, 2 * bound);
  }
  EXPECT_EQ(runtime.last_cycle.cause, Cause::external_bytes);
}

Config pretenuring_config() {
  Config config = small_config();
  config.pretenure_non_moving = true;
  return config;
}

// Nothing compacts non-moving objects, so only the reuse of holes keeps the heap from growing.
void expect_holes_reused(const Config& config, std::size_t percent_refilled) {
  const std::size_t block_bytes = small_config().block_bytes;
  for (const std::size_t bytes : {std::size_t{40}, std::size_t{300}, block_bytes / 5}) {
    const Type type{.fixed_bytes = static_cast<std::uint32_t>(bytes),
                    .mobility = Mobility::non_moving};
    const std::size_t per_block = block_bytes / object_bytes(type, 0);
    Runtime runtime(config);
    std::vector<Persistent<void*>> kept;
    for (std::size_t i = 0; i != 100 * per_block; ++i) {
      void* const object = runtime.mutator.allocate(type);
      if (i % per_block == 0) kept.emplace_back().set(runtime.mutator, object);
    }
    const std::size_t used_bytes = runtime.major().heap.used_block_bytes;

    for (std::size_t i = 0; i != percent_refilled * (per_block - 1); ++i) {
      ASSERT_NE(runtime.mutator.allocate(type), nullptr);
    }
    EXPECT_EQ(runtime.mutator.heap_stats().used_block_bytes, used_bytes) << bytes << " bytes each";
  }
}

TEST(Holes, AreReusedByPretenuredObjectsOfAnySize) {
  expect_holes_reused(pretenuring_config(), 90);
}

// A young object cannot share a granule with an old one.
TEST(Holes, AreReusedByYoungObjectsOfAnySize) { expect_holes_reused(small_config(), 50); }

TEST(Holes, TooSmallForOneObjectAreLeftForOthers) {
  const Type small{.fixed_bytes = 56, .mobility = Mobility::non_moving};
  const Type medium{.fixed_bytes = 1000, .mobility = Mobility::non_moving};
  Runtime runtime(pretenuring_config());
  const std::size_t pairs = 50 * runtime.heap.config().block_bytes / object_bytes(small, 0);
  std::vector<Persistent<void*>> kept;
  for (std::size_t i = 0; i != pairs; ++i) {
    kept.emplace_back(runtime.mutator, runtime.mutator.allocate(small));
    ASSERT_NE(runtime.mutator.allocate(small), nullptr);
  }
  runtime.major();
  ASSERT_NE(runtime.mutator.allocate(medium), nullptr);
  const std::size_t used_bytes = runtime.mutator.heap_stats().used_block_bytes;

  for (std::size_t i = 0; i != pairs; ++i) ASSERT_NE(runtime.mutator.allocate(small), nullptr);
  EXPECT_EQ(runtime.mutator.heap_stats().used_block_bytes, used_bytes);
  EXPECT_EQ(runtime.count(Probe::hole_bypassed), 1U);
}

TEST(Backing, GoesBackToTheKernel) {
  constexpr std::size_t bytes = 64 * mib;
  Runtime runtime({.heap_limit_bytes = gib});
  auto* const garbage = runtime.mutator.make<Bytes>(bytes);
  std::ranges::fill(*garbage, std::uint8_t{1});
  const auto start = address(garbage);
  ASSERT_EQ(resident_bytes(start, bytes), bytes);

  const CycleStats ordinary = runtime.major();
  EXPECT_GT(ordinary.returned_bytes, bytes / 2);
  EXPECT_EQ(resident_bytes(start, bytes), ordinary.heap.backed_bytes);
  EXPECT_EQ(runtime.compact().heap.backed_bytes, 0U);
  EXPECT_EQ(resident_bytes(start, bytes), 0U);
}

TEST(Backing, ALargeObjectOverUsedBlocksLeavesItsFreshPagesUntouched) {
  constexpr std::size_t used_bytes = 4 * mib;
  constexpr std::size_t bytes = 64 * mib;
  Runtime runtime({.heap_limit_bytes = gib});
  auto* const garbage = runtime.mutator.make<Bytes>(used_bytes);
  std::ranges::fill(*garbage, std::uint8_t{1});
  const auto start = address(garbage);
  runtime.major();

  const auto* const sparse = runtime.mutator.make<Bytes>(bytes);
  ASSERT_EQ(address(sparse), start);
  EXPECT_LE(resident_bytes(start, bytes), 2 * used_bytes);
  EXPECT_EQ(std::count(sparse->begin(), sparse->begin() + used_bytes, 1), 0);
}

// The kernel's flags for the mapping that starts at `start`.
std::string mapping_flags(std::uintptr_t start) {
  std::ifstream smaps("/proc/self/smaps");
  bool found = false;
  for (std::string line; std::getline(smaps, line);) {
    found = found || std::strtoull(line.c_str(), nullptr, 16) == start;
    if (found && line.starts_with("VmFlags:")) return line;
  }
  return "no such mapping";
}

// The kernel refuses to take such pages back, so they keep what they held.
TEST(Backing, ThatTheEmbedderLockedIsStillZeroed) {
  constexpr std::size_t length = 16 * kib;
  Runtime runtime;
  auto* const first = runtime.mutator.make<Bytes>(length);
  std::ranges::fill(*first, 0xff);
  const std::uintptr_t place = address(first);
  // The sanitisers' mlock does nothing.
  ASSERT_EQ(syscall(SYS_mlock, first, length), 0);
  ASSERT_NE(runtime.compact().returned_bytes, 0U);

  const auto* const second = runtime.mutator.make<Bytes>(length);
  ASSERT_EQ(address(second), place);
  EXPECT_EQ(std::ranges::count(*second, 0), length);
}

TEST(Backing, IsAlignedAndAdvisedForHugePagesOnceItGrows) {
  if (!std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled")) {
    GTEST_SKIP() << "this kernel has no transparent huge pages";
  }
  Runtime runtime;
  const std::uintptr_t base = address(runtime.node(1)) - header_bytes;

  EXPECT_EQ(base % (2 * mib), 0U);
  EXPECT_EQ(mapping_flags(base).find(" hg"), std::string::npos);
  ASSERT_NE(runtime.mutator.make<Bytes>(mib), nullptr);
  const std::string flags = mapping_flags(base);
  EXPECT_NE(flags.find(" hg"), std::string::npos) << flags;
}

// Otherwise khugepaged fills the returned pages in again, within seconds.
TEST(Backing, LosesTheHugePageAdviceWhileItIsReturned) {
  if (!std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled")) {
    GTEST_SKIP() << "this kernel has no transparent huge pages";
  }
  Runtime runtime{Config{}};
  const Pinned<Node*> first(runtime.mutator, runtime.node(1));
  const std::uintptr_t base = address(first.get()) - header_bytes;
  ASSERT_NE(runtime.mutator.make<Bytes>(8 * mib), nullptr);

  ASSERT_GE(runtime.compact().returned_bytes, 8 * mib);
  EXPECT_NE(mapping_flags(base).find(" nh"), std::string::npos) << mapping_flags(base);

  ASSERT_NE(runtime.mutator.make<Bytes>(3 * mib), nullptr);
  EXPECT_NE(mapping_flags(base).find(" hg"), std::string::npos) << mapping_flags(base);
  EXPECT_NE(mapping_flags(base + 4 * mib).find(" nh"), std::string::npos);
}

TEST(Backing, ShortRunsOfFreeBlocksArePassedOnceAndNotByEachRequest) {
  constexpr std::size_t holes = 500;
  Config config;
  config.initial_nursery_bytes = config.min_nursery_bytes = config.max_nursery_bytes = gib;
  Runtime runtime(config);
  std::vector<Persistent<Bytes*>> kept;
  for (std::size_t i = 0; i != 2 * holes; ++i) {
    auto* const one_block = runtime.mutator.make<Bytes>(config.large_object_bytes);
    if (i % 2 == 1) kept.emplace_back().set(runtime.mutator, one_block);
  }
  runtime.major();

  for (std::size_t i = 0; i != holes; ++i)
    ASSERT_NE(runtime.mutator.make<Bytes>(config.block_bytes), nullptr);
  const std::uint64_t swept = holes;
  EXPECT_EQ(runtime.minor().work.blocks, swept + holes);
}

}  // namespace
}  // namespace midden::test
