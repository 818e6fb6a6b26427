// Proof that the oracle's checks can fail. One minor is acted out in plain memory, first honestly
// and then with one lie at a time.

#include "repro/shadow/shadow_heap.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <string>

#include "repro/shadow/violation.h"

namespace midden::repro {
namespace {

constexpr std::size_t block_bytes = 4096;
constexpr IdValue child_id{7};
constexpr IdValue garbage_id{8};
constexpr FinalizerToken token{1};

// Before:  r0 -> pair -> child, which has an ID
//                     -> weak -> garbage, which has an ID
//          pin0 -> pinned;  doomed, which has a finalizer
class ActedMinor {
 public:
  ActedMinor() {
    born(Kind::pair, pair_);
    born(Kind::leaf, child_);
    born(Kind::weak, weak_);
    born(Kind::leaf, garbage);
    born(Kind::leaf, doomed_);
    born(Kind::leaf, pinned);
    apply(event::Stored{pair_, 0, child_});
    apply(event::Stored{pair_, 1, weak_});
    apply(event::Stored{weak_, 0, garbage});
    apply(event::IdRead{child_, child_id, true});
    apply(event::IdRead{garbage, garbage_id, true});
    apply(event::FinalizerAdded{doomed_, token});
    heap.roots = {{RootSighting::Role::named, {RootKind::rooted, 0}, 0, pair_},
                  {RootSighting::Role::named, {RootKind::pin, 0}, 0, pinned}};
    shadow_.on_world_stopped(heap.roots);
    shadow_.before_cycle({1, CycleKind::minor, CycleCause::requested});
    collect_honestly();
  }

  void finish() { shadow_.after_cycle(heap); }
  void begin_paced(CycleKind kind) {
    shadow_.on_world_stopped(heap.roots);
    shadow_.before_cycle({2, kind, CycleCause::pacing});
  }
  void apply(const Event& event) { shadow_.apply(event, false); }
  static RawWord& word(Address object, std::size_t index) {
    return reinterpret_cast<RawWord*>(object)[index];
  }

 private:
  alignas(block_bytes) std::array<RawWord, 2 * block_bytes / sizeof(RawWord)> memory_{};
  Address at(std::size_t offset) { return reinterpret_cast<Address>(memory_.data()) + offset; }

 public:
  const Address garbage = at(80);
  const Address pinned = at(112);
  const Address new_pair = at(block_bytes + 8);
  const Address new_child = at(block_bytes + 40);
  const Address new_weak = at(block_bytes + 56);
  const Address new_doomed = at(block_bytes + 80);
  HeapSighting heap;

 private:
  void born(Kind kind, Address address) {
    apply(event::Born{{kind, 0}, {++serials_, address}, Collectable::yes});
  }

  void collect_honestly() {
    word(new_pair, 0) = new_child;
    word(new_pair, 1) = 1;
    word(new_pair, 2) = new_weak;
    word(new_child, 0) = 2;
    word(new_doomed, 0) = 5;
    word(pinned, 0) = 6;
    heap.roots[0].word = new_pair;
    heap.frame_roots = 1;
    heap.objects = {{pinned, Kind::leaf, 16, false},
                    {new_pair, Kind::pair, 32, true},
                    {new_child, Kind::leaf, 16, true},
                    {new_weak, Kind::weak, 24, true},
                    {new_doomed, Kind::leaf, 16, true}};
    heap.queued = {{token, new_doomed}};
    heap.find = [this](IdValue id) { return id == child_id ? new_child : 0; };
    heap.peek_id = [](Address /*object*/) { return child_id; };
    heap.claims = {.input_bytes = 120,
                   .survived_bytes = 104,
                   .reclaimed_bytes = 16,
                   .promoted_bytes = 16,
                   .objects_survived = 5,
                   .objects_copied = 4,
                   .objects_compacted = 0,
                   .slots_visited = 4,
                   .entries_visited = 4,
                   .young_bytes = 88,
                   .old_bytes = 16,
                   .external_bytes = 0,
                   .used_block_bytes = 2 * block_bytes,
                   .backed_bytes = 2 * block_bytes,
                   .nursery_budget_bytes = 16384,
                   .copied_bytes = 88,
                   .promoted_in_place_bytes = 16,
                   .minors = 1,
                   .old_growth_bytes = block_bytes,
                   .old_growth_budget_bytes = 65536};
  }

  const Address pair_ = at(8);
  const Address child_ = at(40);
  const Address weak_ = at(56);
  const Address doomed_ = at(96);
  HeapSettings settings_;
  ShadowHeap shadow_{settings_, 1};
  std::uint64_t serials_ = 0;
};

using Act = std::function<void(ActedMinor&)>;

// The invariant that the act breaks, or "none".
std::string broken_by(const Act& act) {
  ActedMinor minor;
  try {
    act(minor);
  } catch (const Violation& violation) {
    return violation.invariant;
  }
  return "none";
}

std::string broken_by_lie(const Act& lie) {
  return broken_by([&](ActedMinor& minor) {
    lie(minor);
    minor.finish();
  });
}

std::string broken_by_event(const std::function<Event(ActedMinor&)>& event) {
  return broken_by([&](ActedMinor& minor) {
    minor.finish();
    minor.apply(event(minor));
  });
}

TEST(ShadowHeap, AcceptsAnHonestMinor) {
  EXPECT_EQ(broken_by_lie([](ActedMinor& /*minor*/) {}), "none");
}

TEST(ShadowHeap, SeesAWrongGraph) {
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.roots[0].word = m.garbage; }), "lost-object");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { ActedMinor::word(m.new_pair, 0) = m.new_doomed; }),
            "lost-object");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { ActedMinor::word(m.new_pair, 0) |= 2U; }),
            "lost-tag");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.objects[0].bytes = block_bytes; }),
            "overlapping-objects");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) {
              m.heap.objects.insert(m.heap.objects.begin(), {m.garbage, Kind::leaf, 16, false});
            }),
            "garbage-retained");
}

TEST(ShadowHeap, SeesAWrongWeakOrder) {
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { ActedMinor::word(m.new_weak, 0) = m.garbage; }),
            "weak-not-cleared");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.queued.clear(); }), "finalizer-not-queued");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.queued[0].token = FinalizerToken{9}; }),
            "finalizer-repeated");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.destroyed = {2}; }), "destructor-repeated");
}

TEST(ShadowHeap, SeesWrongIds) {
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.find = [](IdValue) { return Address{0}; }; }),
            "lost-id");
  EXPECT_EQ(
      broken_by_lie([](ActedMinor& m) { m.heap.find = [&m](IdValue) { return m.new_child; }; }),
      "id-outlived-object");
  EXPECT_EQ(
      broken_by_lie([](ActedMinor& m) { m.heap.peek_id = [](Address) { return garbage_id; }; }),
      "changed-id");
}

TEST(ShadowHeap, SeesAWrongPlace) {
  const auto move_the_pin = [](ActedMinor& m) {
    ActedMinor::word(m.garbage, 0) = ActedMinor::word(m.pinned, 0);
    m.heap.objects[0].address = m.heap.roots[1].word = m.garbage;
  };
  EXPECT_EQ(broken_by_lie(move_the_pin), "moved-object");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.objects[1].young = false; }),
            "wrong-generation");
}

TEST(ShadowHeap, SeesEachWrongAccount) {
  for (const auto term :
       {&CycleClaims::input_bytes, &CycleClaims::survived_bytes, &CycleClaims::reclaimed_bytes,
        &CycleClaims::promoted_bytes, &CycleClaims::objects_survived, &CycleClaims::objects_copied,
        &CycleClaims::young_bytes, &CycleClaims::old_bytes, &CycleClaims::external_bytes,
        &CycleClaims::used_block_bytes, &CycleClaims::copied_bytes, &CycleClaims::compacted_bytes,
        &CycleClaims::promoted_in_place_bytes, &CycleClaims::minors, &CycleClaims::majors,
        &CycleClaims::old_growth_bytes, &CycleClaims::old_growth_budget_bytes}) {
    EXPECT_EQ(broken_by_lie([term](ActedMinor& m) { m.heap.claims.*term += 8; }), "wrong-account");
  }
}

TEST(ShadowHeap, SeesASlowOrFatHeap) {
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.slots_visited = 100; }),
            "too-much-work");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.entries_visited = 100; }),
            "too-much-work");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.backed_bytes *= 100; }),
            "memory-not-returned");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.nursery_budget_bytes *= 100; }),
            "over-budget");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.nursery_budget_bytes /= 2; }),
            "under-budget");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.scratch_bytes = 1U << 20U; }),
            "over-budget");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.returned_bytes = block_bytes; }),
            "memory-returned-too-soon");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.blocks_evacuated = 1; }),
            "needless-compaction");
  const auto never_collect = [](ActedMinor& m) {
    m.finish();
    for (int i = 0; i != 100; ++i) m.apply(event::Charged{1000, Collectable::yes});
  };
  EXPECT_EQ(broken_by(never_collect), "collection-overdue");
}

TEST(ShadowHeap, SeesAPacedCycleOfTheWrongKindOrTime) {
  const auto after_charging = [](std::size_t bytes, CycleKind kind) {
    return broken_by([=](ActedMinor& m) {
      m.finish();
      m.apply(event::Charged{bytes, Collectable::yes});
      m.begin_paced(kind);
    });
  };
  // The pinned object's block has turned old, and counts towards the 64 KiB of growth.
  EXPECT_EQ(after_charging(16383, CycleKind::minor), "collection-too-soon");
  EXPECT_EQ(after_charging(16384, CycleKind::minor), "none");
  EXPECT_EQ(after_charging(61439, CycleKind::major), "major-too-soon");
  EXPECT_EQ(after_charging(61440, CycleKind::major), "none");
  EXPECT_EQ(after_charging(61440, CycleKind::minor), "collection-overdue");
}

TEST(ShadowHeap, SeesWorkThatWasWronglySharedOrPutOff) {
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.helpers = 1; }), "needless-wake");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.awaiting_sweep_bytes = 16; }),
            "sweep-skipped");
  EXPECT_EQ(broken_by_lie([](ActedMinor& m) { m.heap.claims.lazily_reclaimed_bytes = 16; }),
            "wrong-account");
}

TEST(ShadowHeap, SeesWhatTheProgramWasWronglyTold) {
  using namespace event;
  EXPECT_EQ(broken_by_event([](ActedMinor& m) { return Loaded{m.new_pair, 0, m.new_child}; }),
            "none");
  EXPECT_EQ(broken_by_event([](ActedMinor& m) { return Loaded{m.new_pair, 0, m.new_weak}; }),
            "wrong-read");
  EXPECT_EQ(broken_by_event([](ActedMinor& m) { return Stored{m.new_pair, 0, m.garbage}; }),
            "stale-reference");
  EXPECT_EQ(broken_by_event(
                [](ActedMinor& m) { return Swapped{m.new_pair, 0, 0, 0, m.new_child, true}; }),
            "wrong-swap");
  EXPECT_EQ(broken_by_event([](ActedMinor& m) {
              return Born{{Kind::leaf, 0}, {9, m.pinned}, Collectable::yes};
            }),
            "allocated-twice");
  EXPECT_EQ(broken_by_event([](ActedMinor&) { return AllocationFailed{16, Collectable::yes}; }),
            "needless-oom");
  EXPECT_EQ(broken_by_event([](ActedMinor& m) { return IdRead{m.new_pair, garbage_id, true}; }),
            "reused-id");
  EXPECT_EQ(broken_by_event([](ActedMinor& m) { return FinalizerRan{m.new_pair, token}; }),
            "wrong-finalizer");
  EXPECT_EQ(broken_by_event([](ActedMinor& m) { return FinalizersCancelled{m.new_doomed, 1}; }),
            "wrong-cancel");
  EXPECT_EQ(broken_by_event([](ActedMinor&) { return QueueFoundEmpty{}; }), "finalizer-not-run");
  EXPECT_EQ(broken_by_event([](ActedMinor& m) { return Walked{{m.pinned}}; }), "wrong-walk");
}

}  // namespace
}  // namespace midden::repro
