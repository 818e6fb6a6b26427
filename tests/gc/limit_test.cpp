// The promises about the heap limit, on default settings: limit, room and no thrashing.

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <tuple>

#include "support.h"

namespace midden::test {
namespace {

constexpr std::size_t limit_bytes = 32 * mib;
constexpr std::size_t item_bytes = kib;

using Items = Array<Member<Bytes*>>;

class UnderALimit : public ::testing::Test, public Runtime {
 protected:
  UnderALimit() : Runtime({.heap_limit_bytes = limit_bytes, .read_environment = false}) {}

  // Stores a new object, which takes `bytes` on the heap, in a slot. Returns false if it is
  // refused.
  bool put(std::size_t slot, std::size_t bytes = item_bytes) {
    auto* const item = mutator.make<Bytes>(bytes - object_bytes(type_of<Bytes>, 0));
    if (item != nullptr) (*items.get())[slot].store(mutator, item);
    return item != nullptr;
  }

  // Returns how many objects fit.
  std::size_t fill(std::size_t bytes = item_bytes) {
    std::size_t count = 0;
    while (count != items->size() && put(count, bytes)) ++count;
    return count;
  }

  void drop(std::size_t slot) { (*items.get())[slot].store(mutator, nullptr); }

  // Pins one small object in every `period`, until there are `count`.
  void scatter_pins(std::size_t count, std::size_t period) {
    for (std::size_t i = 0; i != count * period; ++i) {
      const Rooted<Node*> made(mutator, node(i));
      ASSERT_NE(made.get(), nullptr) << "with " << pins.size() << " pins";
      if (i % period == 0) pins.emplace_back(mutator, made.get());
    }
  }

  std::uint64_t majors() const { return mutator.heap_stats().majors; }

  Rooted<Items*> items{mutator, mutator.make<Items>(2 * limit_bytes / item_bytes)};
  std::deque<Pinned<Node*>> pins;
};

TEST_F(UnderALimit, NewObjectsFillTheGapsAmongPins) {
  const std::size_t block_bytes = heap.config().block_bytes;
  scatter_pins(4 * limit_bytes / block_bytes, block_bytes / node_bytes);
  EXPECT_GT(count(Probe::tlab_in_hole), 0U);
  for (std::size_t i = 0; i != pins.size(); ++i)
    ASSERT_EQ(pins[i].get()->value, i * (block_bytes / node_bytes));
}

TEST_F(UnderALimit, PinsInEveryBlockLeaveRoomForALargeObject) {
  const std::size_t per_block = heap.config().block_bytes / item_bytes;
  const std::size_t filled = fill();
  for (std::size_t i = 0; i != filled; ++i) {
    if (i % per_block == 0)
      pins.emplace_back(mutator, reinterpret_cast<Node*>((*items.get())[i].get()));
    drop(i);
  }
  EXPECT_TRUE(put(0, limit_bytes / 2));
  EXPECT_GT(count(Probe::block_hollowed), 0U);
  EXPECT_LE(mutator.heap_stats().backed_bytes, limit_bytes);
}

TEST_F(UnderALimit, BuffersRoundToPagesAndNotToBlocks) {
  for (const std::size_t payload : {16 * kib, 32 * kib, 64 * kib}) {
    const std::size_t filled = fill(payload + object_bytes(type_of<Bytes>, 0));
    EXPECT_GT(filled * payload, limit_bytes * 3 / 4) << payload;
    for (std::size_t i = 0; i != filled; ++i) drop(i);
  }
}

TEST_F(UnderALimit, SmallBuffersOfAwkwardSizesPackWell) {
  for (const std::size_t payload : {4 * kib, 8 * kib, 12 * kib, 14 * kib}) {
    const std::size_t bytes = payload + object_bytes(type_of<Bytes>, 0);
    const std::size_t kept = (limit_bytes * 84 / 100 - items->size() * word_bytes) / bytes;
    for (std::size_t i = 0; i != 2 * kept; ++i)
      ASSERT_TRUE(put(i < kept ? i : i * 7919 % kept, bytes)) << payload;
    for (std::size_t i = 0; i != kept; ++i) drop(i);
  }
}

TEST_F(UnderALimit, NewObjectsRefillHollowBlocksAndSoTakeNoMoreAddresses) {
  const std::size_t per_block = heap.config().block_bytes / item_bytes;
  Word highest = 0;
  for (int round = 0; round != 6; ++round) {
    const std::size_t filled = fill();
    for (std::size_t i = 0; i != filled; ++i) {
      auto* const item = reinterpret_cast<Node*>((*items.get())[i].get());
      highest = std::max(highest, address(item));
      if (i % per_block == 0) pins.emplace_back(mutator, item);
      drop(i);
    }
    ASSERT_TRUE(put(0, limit_bytes / 4));
    drop(0);
  }
  EXPECT_GT(count(Probe::hollow_pages_refilled), 0U);
  EXPECT_LT(highest - state_of(mutator).geometry.base, 2 * limit_bytes);
}

// Each array is too long for the gaps that the earlier ones left.
TEST_F(UnderALimit, ScatteredLargeObjectsLeaveRoomForLargerOnes) {
  std::size_t slot = 0;
  for (std::size_t bytes = 32 * kib; bytes <= 2 * mib; bytes *= 2) {
    const std::size_t first = slot;
    for (; slot != first + limit_bytes / 5 / bytes; ++slot) ASSERT_TRUE(put(slot, bytes)) << bytes;
    for (std::size_t i = first; i < slot; i += 2) drop(i);
  }
}

TEST_F(UnderALimit, MajorsStayFarApartWithFourFifthsLive) {
  const std::size_t kept = limit_bytes * 78 / 100 / item_bytes;
  for (std::size_t i = 0; i != kept; ++i) ASSERT_TRUE(put(i));
  const std::uint64_t before = majors();
  for (std::size_t i = 0; i != 4 * kept; ++i) ASSERT_TRUE(put(i % kept));
  ASSERT_GT(majors(), before);
  EXPECT_GE(4 * kept * item_bytes / (majors() - before), (limit_bytes - kept * item_bytes) / 5);
}

TEST_F(UnderALimit, ASlowLeakEndsInNullAfterFewMajors) {
  std::size_t leaked = 0;
  for (bool fits = true; fits; ++leaked) {
    for (int i = 0; i != 4 && fits; ++i) fits = put(leaked);
  }
  EXPECT_GT(leaked * item_bytes, limit_bytes * 85 / 100);
  EXPECT_LT(majors(), 40U);
}

TEST_F(UnderALimit, ExternalBytesDoNotUseUpTheRoom) {
  for (std::size_t i = 0; i != limit_bytes * 3 / 4 / item_bytes; ++i) ASSERT_TRUE(put(i));
  const std::uint64_t before = majors();
  for (int i = 0; i != 512; ++i) mutator.add_external_bytes(mib);
  EXPECT_GT(majors(), before);
  EXPECT_LE(majors() - before, 6U);
  EXPECT_TRUE(put(0, mib));
}

TEST_F(UnderALimit, IdsCountAgainstIt) {
  const Rooted<Node*> list(mutator, make_list(mutator, limit_bytes / 2 / node_bytes));
  std::size_t ids = 0;
  for (const Node* at = list.get(); at != nullptr && id_of(mutator, at) != ObjectId::none;
       at = at->next.get())
    ++ids;
  EXPECT_EQ(count(Probe::entry_refused), 1U);
  EXPECT_GT(ids * 128, limit_bytes * 35 / 100);
  EXPECT_LE(mutator.heap_stats().backed_bytes + ids * 128, limit_bytes * 11 / 10 + 8 * mib);
}

TEST_F(UnderALimit, IdsTakeThePlaceOfSparePages) {
  constexpr std::size_t count = limit_bytes * 2 / 3 / 128;
  const Rooted<Node*> list(mutator, make_list(mutator, count));
  for (std::size_t i = 0, filled = fill(); i != filled; ++i) drop(i);
  major();
  ASSERT_GT(mutator.heap_stats().backed_bytes + count * 128, limit_bytes + 2 * mib);
  for (const Node* at = list.get(); at != nullptr; at = at->next.get())
    ASSERT_NE(id_of(mutator, at), ObjectId::none);
  EXPECT_LE(mutator.heap_stats().backed_bytes + count * 128, limit_bytes + mib);
}

TEST_F(UnderALimit, GapsAmongPinsCountAsRoomForTheNursery) {
  for (std::size_t i = 0, filled = fill(); i != filled; ++i) {
    if (i % 4 == 0) pins.emplace_back(mutator, reinterpret_cast<Node*>((*items.get())[i].get()));
    drop(i);
  }
  major();
  ASSERT_GT(mutator.heap_stats().used_block_bytes, limit_bytes * 9 / 10);
  const std::uint64_t before = mutator.heap_stats().minors + majors();
  for (std::size_t i = 0; i != limit_bytes / node_bytes; ++i) ASSERT_NE(node(i), nullptr);
  EXPECT_LT(mutator.heap_stats().minors + majors() - before, 40U);
}

TEST_F(UnderALimit, IdsMakeAPollCollectBeforeAnyIsRefused) {
  constexpr std::size_t count = limit_bytes / 2 / 128;
  Rooted<Node*> at(mutator, make_list(mutator, count));
  const Rooted<Node*> list(mutator, at.get());
  for (std::size_t i = 0, filled = fill(); i != filled; ++i) drop(i);
  for (; at.get() != nullptr; at.set(at->next.get())) {
    ASSERT_NE(id_of(mutator, at.get()), ObjectId::none);
    mutator.poll();
  }
}

TEST_F(UnderALimit, AMapCollectsIfItsKeyIsRefusedAnId) {
  using Map = IdentityMap<Node*, Node*>;
  const Rooted<Map*> map(mutator, Map::make(mutator));
  const Rooted<Node*> list(mutator, make_list(mutator, limit_bytes / 2 / 128));
  ASSERT_TRUE(map->set(mutator, list, list));
  for (std::size_t i = 0, filled = fill(); i != filled; ++i) drop(i);
  Rooted<Node*> at(mutator, list.get());
  while (id_of(mutator, at.get()) != ObjectId::none) at.set(at->next.get());
  EXPECT_TRUE(map->set(mutator, at, at));
}

// Every hole is too small for every object, so only fresh blocks can take the objects that move.
TEST_F(UnderALimit, CompactionBringsAHeapBackUnderALowerOne) {
  const std::size_t count = limit_bytes * 3 / 4 / (2 * kib);
  for (std::size_t i = 0; i != count; ++i) ASSERT_TRUE(put(i, i % 2 == 0 ? 2560 : 1536));
  major();
  for (std::size_t i = 1; i < count; i += 2) drop(i);
  ASSERT_TRUE(heap.set_limit(limit_bytes * 5 / 8));
  EXPECT_TRUE(put(1));
  EXPECT_LE(mutator.heap_stats().used_block_bytes, heap.limit());
}

// Pins hold all but a few pages. Most of each page is free, but no large object can use that.
TEST_F(UnderALimit, LargeObjectsAmongPinsFailBeforeMajorsTakeOver) {
  for (std::size_t i = 0, filled = fill(); i != filled; ++i) {
    if (i % 4 == 0 && i >= 64)
      pins.emplace_back(mutator, reinterpret_cast<Node*>((*items.get())[i].get()));
    drop(i);
  }
  ASSERT_NE(node(0), nullptr);
  major();
  const std::uint64_t before = majors();
  std::size_t made = 0;
  while (made != 200 && put(0, 20 * kib)) ++made;
  EXPECT_GT(made, 0U);
  EXPECT_LT(majors() - before, 20U);
  EXPECT_NE(node(1), nullptr);
}

TEST_F(UnderALimit, RaisingItMakesRoom) {
  const std::size_t filled = fill();
  ASSERT_LT(filled * item_bytes, limit_bytes);
  ASSERT_TRUE(heap.set_limit(2 * limit_bytes));
  EXPECT_EQ(heap.limit(), 2 * limit_bytes);
  for (std::size_t i = filled; i != filled * 3 / 2; ++i) ASSERT_TRUE(put(i));
}

TEST_F(UnderALimit, LoweringItRefusesAllocationUntilEnoughIsDropped) {
  const std::size_t kept = limit_bytes / 2 / item_bytes;
  for (std::size_t i = 0; i != kept; ++i) ASSERT_TRUE(put(i));
  ASSERT_TRUE(heap.set_limit(limit_bytes / 4));
  EXPECT_FALSE(put(kept, 64 * kib));
  for (std::size_t i = kept / 4; i != kept; ++i) drop(i);
  EXPECT_TRUE(put(kept, 64 * kib));
  EXPECT_LE(mutator.heap_stats().backed_bytes, limit_bytes / 4);
}

TEST_F(UnderALimit, ItCannotBeSetOutOfRange) {
  EXPECT_FALSE(heap.set_limit(0));
  EXPECT_FALSE(heap.set_limit(limit_bytes * heap.config().reservation_factor + 1));
  EXPECT_EQ(heap.limit(), limit_bytes);
}

}  // namespace
}  // namespace midden::test
