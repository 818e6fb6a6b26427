// Every sample in the pages on the API is an excerpt of something that a test runs.
// The C++ ones run here.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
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

TEST(EmbeddingGuide, ItsPathIsWhatToStringPrints) {
  Runtime runtime;
  const Persistent<Nodes*> table(runtime.mutator, runtime.mutator.make<Nodes>(3));
  const Rooted<Node*> suspect(runtime.mutator, runtime.node(0));
  (*table.get())[2].store(runtime.mutator, suspect.get());
  EXPECT_EQ(to_string(why_alive(runtime.mutator, suspect).value_or(RetentionPath{})),
            R"(a Persistent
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

constexpr std::array files_that_tests_run{"gc/examples/stack.c",
                                          "tests/c_api/containers_test.c",
                                          "tests/c_api/inlined/paths.h",
                                          "tests/gc/docs_test.cpp",
                                          "tests/install/common.sh",
                                          "tests/install/fetcher/CMakeLists.txt",
                                          "tests/install/finder/CMakeLists.txt",
                                          "tests/install/from_build.sh",
                                          "tests/install/from_package.sh"};

std::ifstream open_source(const std::string& path) { return std::ifstream(SOURCE_DIR "/" + path); }

// So that indentation and line breaks do not count.
std::string words_in(std::istream&& text) {
  std::string words;
  for (std::string word; text >> word;) words += (words.empty() ? "" : " ") + word;
  return words;
}

// A blank line in a sample may stand for code that is left out, so it starts another excerpt.
std::vector<std::string> excerpts_in(const std::string& page) {
  std::vector<std::string> excerpts;
  std::ifstream lines = open_source(page);
  bool in_sample = false;
  for (std::string line; std::getline(lines, line);) {
    const bool is_fence = line.starts_with("```");
    if (is_fence) in_sample = !in_sample;
    if (!in_sample) continue;
    if (is_fence || line.empty()) {
      excerpts.emplace_back();
    } else {
      excerpts.back() += line + '\n';
    }
  }
  return excerpts;
}

TEST(EmbeddingGuide, EverySampleIsRunByATest) {
  for (const char* const page : {"docs/embedding.md", "docs/c-api.md", "docs/containers.md"}) {
    const std::vector<std::string> excerpts = excerpts_in(page);
    EXPECT_FALSE(excerpts.empty()) << page;
    for (const std::string& excerpt : excerpts) {
      const std::string words = words_in(std::istringstream(excerpt));
      const auto holds_it = [&](const char* file) {
        return words_in(open_source(file)).find(words) != std::string::npos;
      };
      EXPECT_TRUE(std::ranges::any_of(files_that_tests_run, holds_it))
          << "no test runs this, from " << page << ":\n"
          << excerpt;
    }
  }
}

}  // namespace
}  // namespace midden::test::docs
