#include "heap/hash_index.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

namespace midden::internal {
namespace {

struct Keyed;

struct ByCountedKey {
  static inline std::size_t reads = 0;
  static std::uint64_t key_of(const Keyed& node);
};

struct Keyed : ChainLink<ByCountedKey> {
  std::uint64_t key = 0;
};

std::uint64_t ByCountedKey::key_of(const Keyed& node) {
  ++reads;
  return node.key;
}

// IDs are consecutive, and objects lie at the stride of their size, or of their blocks.
TEST(HashIndex, FindsKeysAtAnyCommonStrideInAFewSteps) {
  constexpr std::size_t count = 4096;
  for (const std::uint64_t stride : {1U, 16U, 24U, 32U, 64U, 4096U, 32768U, 1048576U}) {
    SharedProbes probes;
    HashIndex<Keyed, ByCountedKey> index;
    std::vector<Keyed> nodes(count);
    for (std::size_t i = 0; i != count; ++i) {
      nodes[i].key = i * stride;
      index.grow_if_crowded(probes);
      index.insert(nodes[i]);
    }

    ByCountedKey::reads = 0;
    for (const Keyed& node : nodes) ASSERT_EQ(index.find(node.key), &node);
    EXPECT_LE(ByCountedKey::reads, 4 * count) << "at a stride of " << stride;
    for (Keyed& node : nodes) index.erase(node);
  }
}

TEST(HashIndex, GrowsWithoutALongStep) {
  SharedProbes probes;
  HashIndex<Keyed, ByCountedKey> index;
  std::vector<Keyed> nodes(100'000);
  for (std::uint64_t key = 0; Keyed & node : nodes) {
    node.key = key++;
    ByCountedKey::reads = 0;
    index.grow_if_crowded(probes);
    index.insert(node);
    ASSERT_LE(ByCountedKey::reads, 32U) << "at " << key << " entries";
  }
  EXPECT_GT(probes.count(Probe::index_grew), 10U);
  for (Keyed& node : nodes) index.erase(node);
}

}  // namespace
}  // namespace midden::internal
