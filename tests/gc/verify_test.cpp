// Verify on damaged objects, and on pointers that lack their tag.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <random>
#include <string>
#include <vector>

#include "support.h"

namespace midden::test {
namespace {

constexpr ReferenceEncoding odd_references{1, 1};

Config verified(const ReferenceEncoding& references = {}) {
  Config config = small_config();
  config.references = references;
  config.helpers = 0;
  config.instruments = {.verify = true, .supervised = true};
  return config;
}

enum class Space : std::uint8_t { fast_path, under_zeal, survivor, old, non_moving, large };

// Three rooted strings that lie end to end, each of a type of its own.
class Neighbours {
 public:
  explicit Neighbours(Space space) : runtime_(config_for(space)) {
    const std::size_t overhead_bytes = header_bytes + word_bytes;
    length_ = space == Space::large ? 2 * runtime_.heap.config().block_bytes - overhead_bytes : 16;
    // A buffer's first object comes from the slow path.
    if (space == Space::fast_path) runtime_.node(0);
    for (std::size_t i = 0; i != types_.size(); ++i) {
      types_[i] = {.name = names[i], .fixed_bytes = word_bytes, .element_bytes = 1};
      if (space == Space::non_moving) types_[i].mobility = Mobility::non_moving;
      objects_[i] = static_cast<Word*>(runtime_.mutator.allocate(types_[i], length_));
    }
    if (space == Space::survivor) runtime_.minor();
    if (space == Space::old) runtime_.major();
    std::ranges::sort(objects_);
  }

  bool are_adjacent() const { return end_of(0) == bytes_of(objects_[1] - 1); }
  std::string name_of(std::size_t index) const { return type_of_object(objects_[index]).name; }
  Word& length_of(std::size_t index) const { return objects_[index][0]; }
  Word& header_of(std::size_t index) const { return objects_[index][-1]; }
  std::size_t length() const { return length_; }
  std::uint8_t* end_of(std::size_t index) const { return bytes_of(objects_[index] + 1) + length_; }
  void collect() { runtime_.minor(); }

 private:
  static constexpr std::array names{"Red", "Green", "Blue"};

  static Config config_for(Space space) {
    Config config = verified();
    if (space == Space::under_zeal) config.instruments.zeal = 1'000'000;
    return config;
  }
  static std::uint8_t* bytes_of(Word* words) { return reinterpret_cast<std::uint8_t*>(words); }

  std::array<Type, 3> types_{};
  Runtime runtime_;
  std::array<Word*, 3> objects_{};
  std::size_t length_ = 0;
  RootCallback roots_{runtime_.mutator, "neighbours", [this](Visitor& visitor) {
                        for (Word*& object : objects_) visitor.visit(object);
                      }};
};

class DamageDeathTest : public ::testing::TestWithParam<Space> {
 protected:
  static constexpr int rounds = 8;

  // Only the child of the death test is damaged.
  template <class Damage>
  void expect_blamed(std::size_t index, const std::string& headline, Damage damage) {
    const auto damage_and_collect = [&] {
      damage();
      neighbours.collect();
    };
    EXPECT_EXIT(damage_and_collect(), ::testing::KilledBySignal(SIGABRT),
                "verify failed: " + headline + "[^\n]*\n  in " + neighbours.name_of(index) + " ");
  }

  Neighbours neighbours{GetParam()};
  std::mt19937_64 random{static_cast<std::uint64_t>(GetParam())};
};

TEST_P(DamageDeathTest, ARandomOverrunNamesTheObjectThatWasOverrun) {
  ASSERT_TRUE(neighbours.are_adjacent());
  for (int round = 0; round != rounds; ++round) {
    const std::size_t index = random() % 2;
    const std::size_t bytes = 1 + random() % 24;
    const std::uint64_t noise = random();
    SCOPED_TRACE(std::to_string(bytes) + " bytes of " + std::to_string(noise));
    expect_blamed(index, "an object was overrun", [&] {
      for (std::size_t i = 0; i != bytes; ++i) {
        neighbours.end_of(index)[i] ^=
            static_cast<std::uint8_t>(std::rotr(noise, static_cast<int>(i) * 8) | 1U);
      }
    });
  }
}

TEST_P(DamageDeathTest, AHeaderThatLeadsToOtherMemoryIsNoType) {
  static const std::array<char, 128> text{"words that are long enough to cover a Type's fields"};
  for (const Word header : {Word{0}, Word{8}, ~Word{7}, Word{address(&text) & ~Word{7}},
                            Word{address(&neighbours.length_of(0))}}) {
    expect_blamed(0, "an object was overrun", [&] { neighbours.header_of(1) = header; });
  }
}

TEST_P(DamageDeathTest, ARandomLengthNamesItsOwnObject) {
  // With no record, a length that is a little wrong looks just like an overrun.
  const std::string headline = GetParam() == Space::fast_path
                                   ? "(a damaged length|an object was overrun)"
                                   : "a damaged length";
  const Word swallows_neighbour = 2 * neighbours.length() + header_bytes + word_bytes;
  std::vector<Word> lengths{0, swallows_neighbour, ~Word{0}};
  for (int round = 0; round != rounds; ++round) {
    lengths.push_back(neighbours.length() + 1 + (random() >> (1 + random() % 63)));
  }
  for (const Word length : lengths) {
    SCOPED_TRACE(length);
    expect_blamed(1, headline, [&] { neighbours.length_of(1) = length; });
  }
}

INSTANTIATE_TEST_SUITE_P(Verify, DamageDeathTest,
                         ::testing::Values(Space::fast_path, Space::under_zeal, Space::survivor,
                                           Space::old, Space::non_moving, Space::large));

TEST(VerifyDeathTest, AHeaderThatNamesAnotherTypeOfTheSameSizeIsDamaged) {
  Neighbours neighbours(Space::under_zeal);
  const auto retype = [&] {
    neighbours.header_of(0) = neighbours.header_of(1);
    neighbours.collect();
  };
  EXPECT_DEATH(retype(), "a damaged header[^\n]*\n  in Red ");
}

TEST(VerifyDeathTest, ATypeMustNotChangeUnderItsObjects) {
  Type type{.name = "Changeling", .fixed_bytes = 16};
  Runtime runtime(verified());
  const Rooted<void*> object(runtime.mutator, runtime.mutator.allocate(type));
  const auto change = [&] {
    type.fixed_bytes = 1U << 30U;
    runtime.minor();
  };
  EXPECT_DEATH(change(), "a type was changed or destroyed");
}

struct Holder {
  Member<Word> listed;
  Member<Word> declared_raw;
  Word traced;

  void trace(Visitor& visitor) { visitor.visit(traced); }
  static constexpr Layout layout() {
    return {.name = "Holder",
            .slots = {offsetof(Holder, listed), offsetof(Holder, declared_raw)},
            .raw = {.words = {offsetof(Holder, declared_raw)}}};
  }
};

class UntaggedDeathTest : public ::testing::TestWithParam<ReferenceEncoding> {
 protected:
  Runtime runtime{verified(GetParam())};
  Rooted<Holder*> holder{runtime.mutator, runtime.mutator.make<Holder>()};
  Rooted<Node*> node{runtime.mutator, runtime.node(1)};
  Word bare = address(node.get());
};

TEST_P(UntaggedDeathTest, ABarePointerIsFoundInASlotACallbackAndARoot) {
  const std::string report = "a pointer without the tag[^\n]*\n  in ";
  holder->listed.store(runtime.mutator, bare);
  EXPECT_DEATH(runtime.minor(), report + "Holder .*, offset 0\n.*Node.* moved it");
  holder->listed.store(runtime.mutator, 0);

  holder->traced = bare;
  EXPECT_DEATH(runtime.minor(), report + "Holder .*, traced reference 0\n");
  holder->traced = 0;

  node.set(nullptr);
  const Rooted<Word> root(runtime.mutator, bare);
  EXPECT_DEATH(runtime.minor(), report + "a Rooted .*Node.* freed it");
}

TEST_P(UntaggedDeathTest, NumbersAndDeclaredWordsAreNoPointers) {
  const std::array<Word, 7> numbers{0,
                                    2,
                                    bare << 1U,
                                    bare + 2,
                                    bare + 8,
                                    bare - 8,
                                    std::bit_cast<Word>(static_cast<double>(bare)) & ~Word{1}};
  using Words = Array<Member<Word>>;
  const Rooted<Words*> array(runtime.mutator, runtime.mutator.make<Words>(numbers.size()));
  for (std::size_t i = 0; i != numbers.size(); ++i) {
    (*array.get())[i].store(runtime.mutator, numbers[i]);
  }
  holder->declared_raw.store(runtime.mutator, bare);
  runtime.minor();
  EXPECT_NE(address(node.get()), bare);
  EXPECT_EQ(runtime.count(Probe::heap_verified), 1U);
}

INSTANTIATE_TEST_SUITE_P(Verify, UntaggedDeathTest,
                         ::testing::Values(boxed_in_nans, odd_references));

}  // namespace
}  // namespace midden::test
