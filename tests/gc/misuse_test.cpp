// A broken rule is refused, in words that state the rule.

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>

#include "support.h"

namespace midden::test {
namespace {

std::string complaint_about(const Config& config) {
  try {
    const Heap heap(config);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Configs, ErrorsNameTheField) {
  struct Case {
    const char* field;
    Config config;
  };
  const auto cases = std::to_array<Case>({
      {"references.tag", {.references = {.tag_mask = 1, .tag = 2}}},
      {"references.tag_mask", {.references = {.tag_mask = 8}}},
      {"references.address_mask", {.references = {.address_mask = 0xffff'fff8}}},
      {"references.address_mask", {.references = {.address_mask = ~Word{0}}}},
      {"heap_limit_bytes", {.heap_limit_bytes = 1}},
      {"min_tlab_bytes", {.min_tlab_bytes = 511}},
      {"reservation_factor", {.reservation_factor = 0}},
      {"barrier_batch_slots", {.barrier_batch_slots = 0}},
      {"barrier_batch_slots", {.barrier_batch_slots = 257}},
      {"heap_limit_bytes", {.heap_limit_bytes = SIZE_MAX}},
      {"block_bytes", {.block_bytes = 0}},
      {"block_bytes", {.block_bytes = 48 * kib}},
      {"block_bytes", {.block_bytes = 2 * mib}},
      {"large_object_bytes", {.large_object_bytes = 63}},
      {"large_object_bytes", {.large_object_bytes = mib}},
      {"initial_nursery_bytes", {.initial_nursery_bytes = 1}},
      {"min_nursery_bytes", {.min_nursery_bytes = gib}},
      {"max_nursery_bytes", {.max_nursery_bytes = SIZE_MAX}},
      {"tenuring_age", {.tenuring_age = 0}},
      {"tenuring_age", {.tenuring_age = Config::max_tenuring_age + 1}},
      {"old_growth_percent", {.old_growth_percent = 1001}},
      {"sparse_block_percent", {.sparse_block_percent = 101}},
      {"compaction_reserve_percent", {.compaction_reserve_percent = 51}},
      {"mark_stack_entries", {.mark_stack_entries = 0}},
      {"scan_chunk_elements", {.scan_chunk_elements = 0}},
      {"slow_mutator_after", {.slow_mutator_after = std::chrono::milliseconds(-1)}},
  });
  for (const auto& [field, config] : cases) {
    const std::string complaint = complaint_about(config);
    EXPECT_TRUE(complaint.starts_with(std::string("midden::Config: ") + field + " must"))
        << field << ": " << complaint;
  }
}

TEST(Configs, TheSmallestHeapWorks) {
  Config config = small_config();
  config.heap_limit_bytes = 4 * config.block_bytes;
  Runtime runtime(config);
  const Rooted<Node*> list(runtime.mutator, make_list(runtime.mutator, 10));
  for (std::size_t i = 0; i != config.heap_limit_bytes; ++i) ASSERT_NE(runtime.node(0), nullptr);

  EXPECT_GT(runtime.last_cycle.number, 10U);
  EXPECT_EQ(intact_length(list.get()), 10U);
}

// One function holds the death test, as its macro is slow to compile.
void expect_abort(const char* rule, void (*misuse)(Runtime& runtime)) {
  const auto run = [&] {
    Runtime runtime;
    misuse(runtime);
  };
  EXPECT_DEATH(run(), std::string("midden: check failed: .*") + rule) << rule;
}

TEST(MisuseDeathTest, OfVectors) {
  using Words = HeapVector<Word>;
  expect_abort("an index is within its vector",
               [](Runtime& runtime) { Words::make(runtime.mutator)->get(0); });
  expect_abort("an empty vector is not popped",
               [](Runtime& runtime) { Words::make(runtime.mutator)->pop_back(runtime.mutator); });
  expect_abort("inserted within its vector", [](Runtime& runtime) {
    const Rooted<Word> zero(runtime.mutator);
    EXPECT_TRUE(Words::make(runtime.mutator)->insert(runtime.mutator, 1, zero));
  });
}

TEST(MisuseDeathTest, OfLifetimes) {
  expect_abort("last in, first out", [](Runtime& runtime) {
    auto outer = std::make_unique<Rooted<Node*>>(runtime.mutator);
    const Rooted<Node*> inner(runtime.mutator);
    outer.reset();
  });
  expect_abort("a mutator outlives its Rooteds", [](Runtime& runtime) {
    auto mutator = std::make_unique<Mutator>(runtime.heap);
    const Rooted<Node*> root(*mutator);
    mutator.reset();
  });
  expect_abort("a heap outlives its mutators", [](Runtime& /*runtime*/) {
    auto heap = std::make_unique<Heap>(small_config());
    const Mutator mutator(*heap);
    heap.reset();
  });
}

TEST(MisuseDeathTest, OfNativeRegions) {
  expect_abort("native regions neither nest", [](Runtime& runtime) {
    const NativeRegion outer(runtime.mutator);
    const NativeRegion inner(runtime.mutator);
  });
  expect_abort("only a mutator in native code leaves it",
               [](Runtime& runtime) { runtime.mutator.leave_native(); });
  expect_abort("allocates", [](Runtime& runtime) {
    const NativeRegion native(runtime.mutator);
    runtime.node(1);
  });
  expect_abort("native code does not poll", [](Runtime& runtime) {
    const NativeRegion native(runtime.mutator);
    runtime.mutator.poll();
  });
}

TEST(MisuseDeathTest, OfPauses) {
  expect_abort("allocates", [](Runtime& runtime) {
    runtime.node(1);
    walk_heap(runtime.mutator, [&](const ObjectInfo& /*info*/) { runtime.node(2); });
  });
  expect_abort("outside no-collection scopes", [](Runtime& runtime) {
    const NoCollectionScope scope(runtime.mutator);
    walk_heap(runtime.mutator, [](const ObjectInfo& /*info*/) {});
  });
}

TEST(MisuseDeathTest, AcrossHeaps) {
  expect_abort("a handle is reset before it is used with another heap", [](Runtime& runtime) {
    Runtime other;
    Persistent<Node*> handle(runtime.mutator, runtime.node(1));
    handle.set(other.mutator, other.node(2));
  });
  expect_abort("objects in the mutator's heap", [](Runtime& runtime) {
    Runtime other;
    peek_id(runtime.mutator, other.node(1));
  });
}

TEST(MisuseDeathTest, OfTypes) {
  expect_abort("slots lie within the fixed part", [](Runtime& runtime) {
    const Type type{.fixed_bytes = 8, .slots = {8}};
    static_cast<void>(runtime.mutator.allocate(type));
  });
  expect_abort("a slot is word-aligned", [](Runtime& /*runtime*/) { SlotMap().add(4); });
}

TEST(MisuseDeathTest, OfExternalBytes) {
  expect_abort("no more external bytes are removed than were added", [](Runtime& runtime) {
    runtime.mutator.add_external_bytes(1);
    runtime.heap.remove_external_bytes(2);
  });
}

#if defined(MIDDEN_CHECKED)
TEST(MisuseDeathTest, ThatOnlyAssertionsCatch) {
  expect_abort("a Member or an owner lies in its mutator's heap",
               [](Runtime& runtime) { Node().next.store(runtime.mutator, nullptr); });
  expect_abort("only a new movable object is initialised", [](Runtime& runtime) {
    const Rooted<Node*> holder(runtime.mutator, runtime.node(1));
    runtime.major();
    holder->next.initialize(runtime.mutator, nullptr);
  });
  expect_abort("an index is within its array",
               [](Runtime& runtime) { (*runtime.mutator.make<Bytes>(3))[3] = 0; });
  expect_abort("a stored pointer is a multiple of 8", [](Runtime& runtime) {
    const Rooted<std::uint8_t*> cursor(runtime.mutator, &(*runtime.mutator.make<Bytes>(3))[1]);
  });
}

TEST(MisuseDeathTest, OfAPointerThatWasNotRooted) {
  Runtime runtime;
  const Node* const stale = runtime.node(1);
  runtime.minor();
  EXPECT_DEATH(intact_length(stale), "use-after-poison");
}
#endif

}  // namespace
}  // namespace midden::test
