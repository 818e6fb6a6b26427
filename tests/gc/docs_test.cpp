// The C++ samples of the pages on the API. tests/docs/samples_test.cpp keeps the pages to them.

#include <gtest/gtest.h>

#include <new>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "midden/gc.h"
#include "support.h"

namespace midden::test::docs {
namespace {

struct Pair {
  midden::Member<Pair*> next;
  double weight;

  static constexpr midden::Layout layout() { return {"Pair", {offsetof(Pair, next)}}; }
};

TEST(EmbeddingGuide, ItsPairSurvivesAnotherThreadsCollection) {
  midden::Heap heap({.heap_limit_bytes = 512 * midden::mib});
  midden::Mutator mutator(heap, "main");  // one for each thread

  // NOLINTNEXTLINE(modernize-use-auto)
  Pair* pair = mutator.make<Pair>();  // zeroed
  pair->next.store(mutator, pair);    // a Member has no `=`, so the barrier cannot be skipped

  const Rooted<Pair*> root(mutator, pair);
  std::thread worker([&] { Mutator(heap, "worker").collect(Collection::minor); });
  {
    const midden::NativeRegion native(mutator);  // no heap access in here, but for pinned bytes
    worker.join();
  }
  EXPECT_NE(root.get(), pair);
  EXPECT_EQ(root->next.get(), root.get());
}

struct Tuple {
  using Element = midden::Member<Pair*>;
  midden::Length length;

  static constexpr midden::Layout layout() { return {"Tuple"}; }
};

struct Registry {
  std::vector<midden::OwnedMember<Pair*>> entries;

  void trace(midden::Visitor& visitor) {
    for (auto& entry : entries) visitor.visit(entry);
  }
  static constexpr midden::Layout layout() {
    return {.name = "Registry", .mobility = midden::Mobility::non_moving};
  }
};

TEST(EmbeddingGuide, ItsTupleAndItsRegistryFollowThePair) {
  Runtime runtime;
  Mutator& mutator = runtime.mutator;
  const Rooted<Pair*> pair(mutator, mutator.make<Pair>());

  const midden::Rooted<Tuple*> tuple(mutator, mutator.make<Tuple>(3));
  midden::elements_of(*tuple.get())[2].store(mutator, pair.get());

  const midden::Rooted<Registry*> registry(mutator, mutator.make<Registry>());
  registry->entries.emplace_back().store(mutator, registry.get(), pair.get());

  EXPECT_GT(runtime.minor().objects_copied, 0U);
  EXPECT_EQ(elements_of(*tuple.get())[2].get(), pair.get());
  EXPECT_EQ(registry->entries[0].get(), pair.get());
}

struct File {
  explicit File(std::string opened) noexcept : path(std::move(opened)) {}
  std::string path;

  static constexpr midden::Layout layout() {
    return {.name = "File", .mobility = midden::Mobility::non_moving};
  }
};

TEST(EmbeddingGuide, ItsFileAndItsPinnedPairStayPut) {
  midden::Heap heap({.references = {.tag_mask = 1, .tag = 0}, .heap_limit_bytes = midden::mib});
  Mutator mutator(heap);
  const midden::Rooted<File*> file(mutator, mutator.make<File>(std::string("notes.txt")));
  const Rooted<Pair*> pair(mutator, mutator.make<Pair>());

  midden::Persistent<Pair*> global;
  global.set(mutator, pair.get());
  const midden::Pinned<Pair*> pinned(mutator, pair.get());

  const std::pair before(file.get(), pair.get());
  ASSERT_TRUE(mutator.collect(Collection::compacting));
  EXPECT_EQ(std::pair(file.get(), global.get()), before);
  EXPECT_EQ(file->path, "notes.txt");
}

TEST(EmbeddingGuide, ItsPairIsClearedAndFinalized) {
  Runtime runtime;
  Mutator& mutator = runtime.mutator;
  Rooted<Pair*> pair(mutator, mutator.make<Pair>());
  pair->weight = 2;

  using Watch = midden::Weak<Pair*>;
  const midden::Rooted<Watch*> watch(mutator, Watch::make(mutator, pair));

  double total = 0;
  const midden::Finalizer add_weight = [](midden::Mutator&, midden::Handle<void*> dead, void* sum) {
    *static_cast<double*>(sum) += static_cast<Pair*>(dead.get())->weight;
  };
  if (!midden::add_finalizer(mutator, pair.get(), add_weight, &total)) throw std::bad_alloc();

  pair.set(nullptr);
  mutator.collect();                // watch->get() is now null
  midden::run_finalizers(mutator);  // and this calls add_weight

  EXPECT_EQ(watch->get(), nullptr);
  EXPECT_EQ(total, 2);
}

TEST(EmbeddingGuide, ItsPathIsWhatToStringPrints) {
  Runtime runtime;
  const Persistent<Nodes*> table(runtime.mutator, runtime.mutator.make<Nodes>(3));
  const Rooted<Node*> suspect(runtime.mutator, runtime.node(0));
  (*table.get())[2].store(runtime.mutator, suspect.get());
  EXPECT_EQ('\n' + to_string(why_alive(runtime.mutator, suspect).value_or(RetentionPath{})),
            R"(
a Persistent
  -> Array (40 bytes)
  offset 24 -> Node (24 bytes)
)");
}

TEST(ContainersGuide, ItsVectorAndItsMapHoldThePair) {
  midden::Heap heap({.instruments = {.zeal = 1, .protect_fromspace = true, .supervised = true}});
  midden::Mutator mutator(heap);

  using Pairs = midden::HeapVector<Pair*>;
  const midden::Rooted<Pairs*> pairs(mutator, Pairs::make(mutator));
  if (pairs.get() == nullptr) throw std::bad_alloc();

  const midden::Rooted<Pair*> pair(mutator, mutator.make<Pair>());
  if (pair.get() == nullptr || !pairs->push_back(mutator, pair)) throw std::bad_alloc();
  for (std::size_t i = 0; i != pairs->size(); ++i) pairs->get(i)->weight += 1;

  using Text = Array<char>;
  const Rooted<Text*> text(mutator, mutator.make<Text>(5));

  using Notes = midden::WeakIdentityMap<Pair*, Text*>;
  const midden::Rooted<Notes*> notes(mutator, Notes::make(mutator));
  if (notes.get() == nullptr || !notes->set(mutator, pair, text)) throw std::bad_alloc();

  const std::optional<Text*> note = notes->get(mutator, pair.get());
  for (std::size_t cursor = 0; const auto entry = notes->next(cursor);) entry->key->weight += 1;

  EXPECT_EQ(note, text.get());
  EXPECT_EQ(pair->weight, 2);
}

}  // namespace
}  // namespace midden::test::docs
