// Which free blocks go back to the OS, and in what steps.

#include "heap/block_pool.h"

#include <gtest/gtest.h>

#include <vector>

#include "support.h"

namespace midden::test {
namespace {

using Counts = std::vector<std::size_t>;

class Trim : public ::testing::Test {
 protected:
  static constexpr std::size_t backed_blocks = 10;
  static constexpr std::size_t range_blocks = 4;

  void free_all_but(std::size_t kept_index) {
    for (std::size_t i = 0; i != backed_blocks; ++i) {
      ASSERT_TRUE(pool.acquire({internal::BlockKind::small, internal::Generation::old}));
    }
    for (std::size_t i = 0; i != backed_blocks; ++i) {
      if (i != kept_index) pool.release(internal::block_at(i));
    }
  }

  Counts blocks_returned_by_each_step(std::size_t keep_blocks) {
    Counts steps;
    while (const std::size_t bytes = pool.trim(keep_blocks * config.block_bytes, range_blocks)) {
      steps.push_back(bytes / config.block_bytes);
      pool.check_invariants();
    }
    return steps;
  }

  Config config = small_config();
  internal::SharedProbes probes;
  internal::EntryCount entries;
  internal::BlockPool pool{config, 2 * config.heap_limit_bytes, entries, probes};
};

// A huge page that two steps shared would be split, and would come back as small pages.
TEST_F(Trim, EndsEachStepOnARangesBoundary) {
  free_all_but(0);
  EXPECT_EQ(blocks_returned_by_each_step(0), (Counts{2, 4, 3}));
}

TEST_F(Trim, PassesOverAUsedBlockWithinItsStep) {
  free_all_but(5);
  EXPECT_EQ(blocks_returned_by_each_step(0), (Counts{2, 3, 4}));
}

TEST_F(Trim, StopsInsideARangeAtWhatItMustKeep) {
  free_all_but(0);
  EXPECT_EQ(blocks_returned_by_each_step(4), (Counts{2, 3}));
}

}  // namespace
}  // namespace midden::test
