// Every shape of object keeps its contents, and its references, through a move.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

#include "support.h"

namespace midden::test {
namespace {

TEST(Objects, AgeAndThenStopMoving) {
  Config config = small_config();
  config.tenuring_age = 3;
  Runtime runtime(config);
  const Rooted<Node*> node(runtime.mutator, runtime.node(7));

  for (std::size_t age = 1; age <= 4; ++age) {
    const auto before = address(node.get());
    const CycleStats cycle = runtime.minor();
    EXPECT_EQ(address(node.get()) != before, age <= 3) << "age " << age;
    EXPECT_EQ(cycle.promoted_bytes, age == 3 ? node_bytes : 0) << "age " << age;
  }
  EXPECT_EQ(node->value, 7U);
}

TEST(Objects, KeepSharingAndCycles) {
  Runtime runtime;
  const Rooted<Node*> first(runtime.mutator, runtime.node(1));
  const Rooted<Node*> second(runtime.mutator, runtime.node(2));
  first->next.store(runtime.mutator, second.get());
  second->next.store(runtime.mutator, first.get());

  EXPECT_EQ(runtime.minor().objects_copied, 2U);
  EXPECT_EQ(first->next.get(), second.get());
  EXPECT_EQ(second->next.get(), first.get());
}

TEST(Objects, AreBornZeroedInUsedMemory) {
  const std::size_t block_bytes = small_config().block_bytes;
  for (const std::size_t length : {std::size_t{13}, block_bytes / 4, 3 * block_bytes}) {
    Runtime runtime;
    auto* const used = runtime.mutator.make<Bytes>(length);
    std::ranges::fill(*used, 0xff);
    const auto place = address(used);
    runtime.minor();

    const auto* const fresh = runtime.mutator.make<Bytes>(length);
    ASSERT_EQ(address(fresh), place);
    EXPECT_EQ(std::ranges::count(*fresh, 0), std::ssize(*fresh)) << length << " bytes";
  }
}

TEST(Objects, SmallestCanEndABlock) {
  struct Empty {
    static constexpr Layout layout() { return {"Empty"}; }
  };
  Runtime runtime;
  const std::size_t block_bytes = runtime.heap.config().block_bytes;
  Rooted<Empty*> last(runtime.mutator);
  for (std::size_t i = 0; i != block_bytes / object_bytes(type_of<Empty>, 0); ++i) {
    last.set(runtime.mutator.make<Empty>());
  }
  const auto before = address(last.get());
  ASSERT_EQ((before + word_bytes) % block_bytes, 0U);

  const CycleStats cycle = runtime.minor();
  EXPECT_EQ(runtime.count(Probe::block_filled_exactly), 1U);
  EXPECT_EQ(cycle.input_bytes, block_bytes);
  EXPECT_NE(address(last.get()), before);
  EXPECT_EQ(&type_of_object(last.get()), &type_of<Empty>);
}

TEST(Objects, MoveUpToTheLargeThresholdAndNoFurther) {
  Runtime runtime;
  Mutator& mutator = runtime.mutator;
  const std::size_t longest =
      runtime.heap.config().large_object_bytes - object_bytes(type_of<Bytes>, 0);
  const Rooted<Bytes*> small(mutator, mutator.make<Bytes>(longest));
  const Rooted<Bytes*> large(mutator, mutator.make<Bytes>(longest + 1));
  (*small.get())[longest - 1] = 1;
  const auto small_before = address(small.get());
  const auto large_before = address(large.get());

  runtime.minor();
  EXPECT_NE(address(small.get()), small_before);
  EXPECT_EQ((*small.get())[longest - 1], 1);
  EXPECT_EQ(address(large.get()), large_before);
  EXPECT_EQ(runtime.count(Probe::large_promoted), 1U);
}

struct Entry {
  std::uintptr_t raw;
  Member<Node*> node;

  static constexpr Layout layout() { return {"Entry", {offsetof(Entry, node)}}; }
};

struct Table {
  using Element = Entry;

  Length length;
  Member<Node*> fallback;

  static constexpr Layout layout() { return {"Table", {offsetof(Table, fallback)}}; }
};

TEST(Objects, TrailingStructsHaveOnlyTheirSlotsRewritten) {
  Config config = small_config();
  config.scan_chunk_elements = 3;
  Runtime runtime(config);
  Mutator& mutator = runtime.mutator;
  const Rooted<Table*> table(mutator, mutator.make<Table>(10));
  Node* const fallback = runtime.node(99);
  table->fallback.store(mutator, fallback);
  for (std::size_t i = 0; i != table->length; ++i) {
    Node* const node = runtime.node(i);
    elements_of(*table.get())[i].node.store(mutator, node);
    elements_of(*table.get())[i].raw = address(node);
  }

  EXPECT_EQ(runtime.minor().objects_copied, 12U);
  EXPECT_GT(runtime.count(Probe::array_split), 0U);
  EXPECT_EQ(table->fallback->value, 99U);
  for (std::uint64_t i = 0; const Entry& entry : elements_of(*table.get())) {
    EXPECT_EQ(entry.node->value, i++);
    EXPECT_NE(entry.raw, address(entry.node.get()));
  }
}

Member<Node*>& slot_at(void* object, std::size_t offset) {
  return static_cast<Member<Node*>*>(object)[offset / word_bytes];
}

TEST(Objects, TypesCanBeMadeAtRunTime) {
  constexpr std::size_t last_slot = SlotMap::reach_bytes - word_bytes;
  constexpr std::size_t second_element = SlotMap::reach_bytes + 16;
  Type type{.name = "Instance", .fixed_bytes = SlotMap::reach_bytes, .element_bytes = 16};
  type.slots.add(last_slot);
  type.element_slots.add(0);
  ASSERT_EQ(type.defect(), nullptr);

  Runtime runtime;
  const Rooted<void*> object(runtime.mutator, runtime.mutator.allocate(type, 2));
  for (const std::size_t offset : {last_slot, second_element}) {
    Node* const node = runtime.node(offset);
    slot_at(object.get(), offset).store(runtime.mutator, node);
  }

  EXPECT_EQ(runtime.minor().copied_bytes, object_bytes(type, 2) + 2 * node_bytes);
  EXPECT_EQ(&type_of_object(object.get()), &type);
  for (const std::size_t offset : {last_slot, second_element}) {
    EXPECT_EQ(slot_at(object.get(), offset)->value, offset);
  }
}

TEST(Objects, SurviveAMarkStackOfOneEntry) {
  Config config = small_config();
  config.mark_stack_entries = 1;
  Runtime runtime(config);
  const Rooted<Nodes*> lists(runtime.mutator, runtime.mutator.make<Nodes>(1000));
  for (std::size_t i = 0; i != lists->size(); ++i) {
    Node* const list = make_list(runtime.mutator, 3);
    (*lists.get())[i].store(runtime.mutator, list);
  }

  for (const Collection kind : {Collection::minor, Collection::major, Collection::major}) {
    const std::uint64_t overflows = runtime.count(Probe::mark_stack_overflow);
    EXPECT_EQ(runtime.collect(kind).objects_survived, 3001U);
    EXPECT_GT(runtime.count(Probe::mark_stack_overflow), overflows);
  }
  for (const Member<Node*>& list : *lists.get()) ASSERT_EQ(intact_length(list.get()), 3U);
}

struct Encoding {
  const char* name;
  ReferenceEncoding references;
  Word spare_bits;     // the runtime's own, in a reference
  Word disguise_bits;  // with an address, they make an immediate
};

class Encodings : public ::testing::TestWithParam<Encoding> {
 protected:
  static Config config() {
    Config config = small_config();
    config.references = GetParam().references;
    return config;
  }

  Runtime runtime{config()};
  Mutator& mutator = runtime.mutator;
};

TEST_P(Encodings, TypedPointersFollowEveryKindOfMove) {
  const Rooted<Nodes*> kept(mutator, make_sparse_blocks(runtime, 8));
  const Persistent<Node*> holder(mutator, (*kept.get())[1].get());
  Node* const list = make_list(mutator, 100);
  holder->next.store(mutator, list);

  EXPECT_EQ(runtime.minor().objects_copied, 100U);
  const auto before = address(holder.get());
  runtime.compact();
  EXPECT_NE(address(holder.get()), before);
  EXPECT_EQ(holder.get(), (*kept.get())[1].get());
  EXPECT_EQ(intact_length(holder->next.get()), 100U);
}

TEST_P(Encodings, NullIsNullWhetherBornOrStored) {
  Node* const node = runtime.node(1);
  Node* expected = nullptr;
  EXPECT_TRUE(node->next.compare_exchange(mutator, expected, nullptr));
  EXPECT_EQ(node->next.get(), nullptr);
  EXPECT_TRUE(node->next.compare_exchange(mutator, expected, node));
  EXPECT_FALSE(node->next.compare_exchange(mutator, expected, nullptr));
  EXPECT_EQ(expected, node);
}

TEST_P(Encodings, PointersOutOfTheHeapAreLeftAlone) {
  Node outside{};
  const Rooted<Node*> node(mutator, runtime.node(1));
  node->next.store(mutator, &outside);

  EXPECT_EQ(runtime.major().objects_copied, 1U);
  EXPECT_EQ(node->next.get(), &outside);
}

TEST_P(Encodings, AMoveKeepsTagsAndSkipsImmediates) {
  using Words = Array<Member<Word>>;
  const Encoding& encoding = GetParam();
  const Word tags = encoding.references.tag | encoding.spare_bits;
  const Rooted<Words*> words(mutator, mutator.make<Words>(2));
  const Rooted<Node*> node(mutator, runtime.node(1));
  const Word immediate = address(node.get()) | encoding.disguise_bits;
  (*words.get())[0].store(mutator, address(node.get()) | tags);
  (*words.get())[1].store(mutator, immediate);

  EXPECT_EQ(runtime.minor().objects_copied, 2U);
  EXPECT_EQ((*words.get())[0].get(), address(node.get()) | tags);
  EXPECT_EQ((*words.get())[1].get(), immediate);
}

constexpr Word nan_tag = 0xfffc'0000'0000'0000;

INSTANTIATE_TEST_SUITE_P(Objects, Encodings,
                         ::testing::Values(Encoding{"Plain", {}, 5, Word{1} << 60U},
                                           Encoding{"LowBit", {.tag_mask = 1, .tag = 1}, 6, 0},
                                           Encoding{"NanBoxed",
                                                    {nan_tag, nan_tag, 0x0000'ffff'ffff'fff8},
                                                    0x0003'0000'0000'0000,
                                                    std::bit_cast<Word>(1.0)}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace midden::test
