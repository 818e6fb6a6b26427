// What a heap says about itself: statistics, the heap walk, and why an object is alive.

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <map>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>

#include "midden/testing.h"
#include "new_watch.h"
#include "support.h"

namespace midden::test {
namespace {

class Statistics : public ::testing::Test, protected Runtime {};

TEST_F(Statistics, AccountForEveryByte) {
  Rooted<Node*> list(mutator, make_list(mutator, 300));
  make_list(mutator, 700);

  const CycleStats first = minor();
  EXPECT_EQ(first.input_bytes, 1000 * node_bytes);
  EXPECT_EQ(first.survived_bytes, 300 * node_bytes);
  EXPECT_EQ(first.reclaimed_bytes, 700 * node_bytes);
  EXPECT_EQ(first.heap.young_bytes, 300 * node_bytes);
  EXPECT_EQ(minor().heap.old_bytes, 300 * node_bytes);

  list.set(list->next.get());
  const CycleStats third = major();
  EXPECT_EQ(third.reclaimed_bytes, node_bytes);
  EXPECT_EQ(third.number, 3U);
  EXPECT_EQ(third.heap.minors, 2U);
  EXPECT_EQ(third.heap.majors, 1U);
}

TEST_F(Statistics, NameNinePhases) {
  std::string names;
  for (std::size_t i = 0; i != phase_count; ++i) (names += name_of(static_cast<Phase>(i))) += ' ';
  EXPECT_EQ(names,
            "park root_publication prepare trace copy_rewrite sweep finalization backing_reclaim "
            "resume ");
}

#if defined(MIDDEN_CHECKED)
// A platform whose clock ticks once each time it is read, and which is otherwise ordinary.
class TickingClock : public platform::Hooks {
 public:
  TickingClock() { testing::install_hooks(this); }
  ~TickingClock() override { testing::install_hooks(nullptr); }

  std::chrono::nanoseconds now() override { return ++ticks_; }

  void switch_point(platform::Access /*access*/, const void* /*word*/) override {}
  void block(const void* /*channel*/, std::optional<std::chrono::nanoseconds> /*until*/) override {}
  void wake_all(const void* /*channel*/) override {}
  bool refuses(platform::Resource /*resource*/) override { return false; }
  void note_held(std::ptrdiff_t /*bytes*/) override {}
  std::byte* lend(std::size_t /*bytes*/) override { return nullptr; }
  void take_back(std::byte* /*memory*/, std::size_t /*bytes*/) override {}

 private:
  std::chrono::nanoseconds ticks_{};
};

TEST(Phases, AMajorEntersAllNineAndAMinorAllButMarking) {
  const TickingClock clock;
  Runtime runtime;
  const PhaseTimes minor = runtime.minor().phases;
  const PhaseTimes major = runtime.major().phases;

  for (std::size_t i = 0; i != phase_count; ++i) {
    const auto phase = static_cast<Phase>(i);
    EXPECT_NE(major[phase].count(), 0) << name_of(phase);
    EXPECT_EQ(minor[phase].count() == 0, phase == Phase::trace) << name_of(phase);
  }
}
#endif

class HeapWalk : public ::testing::Test, protected Runtime {
 protected:
  using Census = std::map<std::string, std::size_t>;

  Census census() {
    Census counts;
    std::uintptr_t previous_end = 0;
    walk_heap(mutator, [&](const ObjectInfo& info) {
      EXPECT_GE(address(info.object), previous_end);
      previous_end = address(info.object) + info.bytes;
      ++counts[info.type->name];
    });
    return counts;
  }
};

TEST_F(HeapWalk, SeesEveryObjectUntilItIsFreed) {
  const Rooted<Nodes*> kept(mutator, make_sparse_blocks(*this, 8));
  const std::size_t live = kept->size();
  const Pinned<Bytes*> large(mutator, mutator.make<Bytes>(3 * heap.config().block_bytes));
  make_list(mutator, 5);

  EXPECT_EQ(census(), (Census{{"Array", 2}, {"Node", 16 * live + 5}}));
  major();
  EXPECT_EQ(census(), (Census{{"Array", 2}, {"Node", live}}));
}

TEST_F(HeapWalk, EndsItsPauseIfTheCallbackThrows) {
  const Rooted<Node*> root(mutator, node(1));
  const auto fail = [](const ObjectInfo& /*info*/) { throw std::runtime_error("callback"); };

  EXPECT_THROW(walk_heap(mutator, fail), std::runtime_error);
  EXPECT_EQ(minor().objects_copied, 1U);
}

// Its callback is noexcept, as it has every right to be.
struct Box {
  OwnedMember<Node*> first;
  OwnedMember<Node*> second;

  void trace(Visitor& visitor) noexcept {
    visitor.visit(first);
    visitor.visit(second);
  }
  static constexpr Layout layout() { return {"Box"}; }
};

class WhyAlive : public ::testing::Test, protected Runtime {
 protected:
  std::string answer() {
    const std::optional<RetentionPath> path = why_alive(mutator, suspect);
    return path ? to_string(*path) : "unreachable";
  }

  Rooted<Node*> suspect{mutator, node(1)};
};

TEST_F(WhyAlive, IgnoresTheAskingRootAndWeakReferences) {
  const Rooted<Weak<Node*>*> weak(mutator, Weak<Node*>::make(mutator, suspect));
  EXPECT_EQ(answer(), "unreachable");
}

TEST_F(WhyAlive, GivesTheShortestPath) {
  const Rooted<Node*> detour(mutator, make_list(mutator, 2));
  detour->next->next.store(mutator, suspect.get());
  EXPECT_EQ(answer(),
            "a Rooted of mutator \"main\"\n"
            "  -> Node (24 bytes)\n"
            "  offset 0 -> Node (24 bytes)\n"
            "  offset 0 -> Node (24 bytes)\n");

  const Persistent<Nodes*> table(mutator, mutator.make<Nodes>(3));
  (*table.get())[2].store(mutator, suspect.get());
  EXPECT_EQ(answer(),
            "a Persistent\n"
            "  -> Array (40 bytes)\n"
            "  offset 24 -> Node (24 bytes)\n");
}

TEST_F(WhyAlive, NamesCallbacks) {
  Box* box = mutator.make<Box>();
  box->second.store(mutator, box, suspect.get());
  const RootCallback roots(mutator, "globals", [&](Visitor& visitor) { visitor.visit(box); });

  EXPECT_EQ(answer(),
            "the root callback \"globals\"\n"
            "  -> Box (24 bytes)\n"
            "  traced reference 1 -> Node (24 bytes)\n");
}

TEST_F(WhyAlive, PassesAnEphemeronOnlyIfItsKeyIsReachable) {
  using Entry = Ephemeron<Node*, Node*>;
  Rooted<Node*> key(mutator, node(2));
  const Pinned<Entry*> entry(mutator, Entry::make(mutator, key, suspect));
  EXPECT_EQ(answer(),
            "a Pinned\n"
            "  -> Ephemeron (40 bytes)\n"
            "  value -> Node (24 bytes)\n");

  key.set(nullptr);
  EXPECT_EQ(answer(), "unreachable");
}

TEST_F(WhyAlive, LosesNoRootWhereverItRunsOutOfMemory) {
  const Persistent<Node*> list(mutator, make_list(mutator, 3));
  const Persistent<Box*> box(mutator, mutator.make<Box>());
  box->first.store(mutator, box.get(), suspect.get());
  std::array<Persistent<Node*>, 50> crowd;
  for (Persistent<Node*>& handle : crowd) handle.set(mutator, list.get());

  std::size_t failures = 0;
  while (count(Probe::retention_explained) == 0) {
    try {
      const NewWatch watch(failures);
      why_alive(mutator, suspect);
    } catch (const std::bad_alloc&) {
      ++failures;
    }
    ASSERT_EQ(major().objects_survived, 5U) << "after failure " << failures;
    ASSERT_EQ(crowd.back().get(), list.get());
  }
  EXPECT_GT(failures, 3U);
}

}  // namespace
}  // namespace midden::test
