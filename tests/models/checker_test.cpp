// Gives the Checker invented events, to cover races and mistakes that the real collector rarely or
// never produces.

#include "models/conformance/checker.h"

#include <gmock/gmock.h>

namespace midden::models {
namespace {

using testing::HasSubstr;
using Kind = relocation::EventKind;
using Events = std::vector<Event>;

constexpr Address origin{0x1008};
constexpr Address first_copy{0x2008};
constexpr Address second_copy{0x3008};
constexpr Helper first_helper = Helper::leader;
constexpr Helper second_helper{1};

Event entry(Kind kind, Address object, Address place = {}, std::uint64_t number = 0) {
  return {kind, {}, object, place, number};
}

// What a census finds in a heap of one object. The object has an ID and a root, and refers to
// itself.
struct Snapshot {
  Address object;
  Address root = object;
  Address slot = object;
  Address found = object;
  std::uint64_t id = 7;
  Kind root_kind = Kind::root;
};

class CheckerTest : public testing::Test {
 protected:
  void tell(const Events& events) {
    for (const Event& event : events) checker.accept(event);
  }

  // Sends a census. Returns the checker's complaint, or "" if it has none.
  std::string census(Kind milestone, const Snapshot& seen) {
    try {
      tell({entry(milestone, {}, {}, 1), entry(Kind::young_object, seen.object),
            entry(Kind::strong_slot, seen.object, seen.slot),
            entry(Kind::id_peeked, seen.object, {}, seen.id),
            entry(seen.root_kind, {}, seen.root, 0x9000),
            entry(Kind::id_found, {}, seen.found, seen.id), entry(Kind::census_ended, {})});
      return "";
    } catch (const Nonconformance& violation) {
      return violation.what();
    }
  }

  std::string minor(const Events& race, const Snapshot& after) {
    EXPECT_EQ(census(Kind::minor_began, {.object = origin, .root_kind = after.root_kind}), "");
    tell(race);
    return census(Kind::cycle_ended, after);
  }

  std::string compaction(const Events& moves, const Snapshot& after) {
    const Snapshot before{.object = origin, .root_kind = after.root_kind};
    EXPECT_EQ(census(Kind::major_began, before), "");
    EXPECT_EQ(census(Kind::compaction_began, before), "");
    tell(moves);
    return census(Kind::cycle_ended, after);
  }

  const Event first_claims{Kind::claimed, first_helper, origin};
  const Event first_copies{Kind::copied, first_helper, origin, first_copy};
  const Event first_wins{Kind::forwarded, first_helper, origin, first_copy};
  const Event first_releases{Kind::released, first_helper, origin};
  const Event second_claims{Kind::claimed, second_helper, origin};
  const Event second_loses{Kind::lost_race, second_helper, origin};
  const Event second_keeps{Kind::kept, second_helper, origin};
  const Event second_releases{Kind::released, second_helper, origin};
  const Event reserves = entry(Kind::block_reserved, {}, Address{0x2000});
  const Event evacuates = entry(Kind::evacuated, origin, first_copy);
  const Event commits{Kind::compaction_committed};
  const Event aborts{Kind::compaction_aborted};
  StepCounts counts;
  Checker checker{4096, counts};
};

TEST_F(CheckerTest, LoserWaitsForTheWinner) {
  EXPECT_EQ(minor({first_claims, second_loses, first_copies, first_wins}, {first_copy}), "");
  EXPECT_EQ(counts["lose_race"], 1);
  EXPECT_EQ(counts["rewrite"], 2);
  EXPECT_EQ(counts["follow_id"], 1);
}

TEST_F(CheckerTest, ALateClaimOnWhatStaysIsReleased) {
  EXPECT_EQ(
      minor({second_claims, second_keeps, second_releases, first_claims, first_releases}, {origin}),
      "");
  EXPECT_EQ(counts["release"], 2);
}

TEST_F(CheckerTest, RejectsTwoWinners) {
  EXPECT_EQ(minor({first_claims, second_claims, first_copies, first_wins}, {first_copy}),
            "minor #1: claim(h1, 0x1008) breaks the rule that a header is claimed only if it is "
            "neither claimed nor forwarded");
}

TEST_F(CheckerTest, RejectsCopyingWhatWasKept) {
  EXPECT_THAT(
      minor({second_claims, second_keeps, second_releases, first_claims, first_copies}, {origin}),
      HasSubstr(rule::mark_is_tested_again));
}

TEST_F(CheckerTest, RejectsALoserThatCopiesAnyway) {
  const Event copies{Kind::copied, second_helper, origin, second_copy};
  EXPECT_THAT(minor({first_claims, second_loses, copies, first_copies, first_wins}, {first_copy}),
              HasSubstr(rule::helper_holds_the_claim));
}

TEST_F(CheckerTest, RejectsAClaimThatIsNeverReleased) {
  EXPECT_THAT(minor({second_claims, second_keeps}, {origin}), HasSubstr(rule::helpers_are_done));
}

TEST_F(CheckerTest, RejectsAStaleRoot) {
  EXPECT_THAT(
      minor({first_claims, first_copies, first_wins}, {.object = first_copy, .root = origin}),
      HasSubstr("rewrite(root at 0x9000, 0x1008)"));
}

TEST_F(CheckerTest, RejectsAStaleSlot) {
  EXPECT_THAT(
      minor({first_claims, first_copies, first_wins}, {.object = first_copy, .slot = origin}),
      HasSubstr("rewrite(slot 0 of #1, 0x1008)"));
}

TEST_F(CheckerTest, RejectsAnIdThatStaysBehind) {
  EXPECT_THAT(
      minor({first_claims, first_copies, first_wins}, {.object = first_copy, .found = origin}),
      HasSubstr("follow_id(id7, 0x1008)"));
}

TEST_F(CheckerTest, RejectsAnIdThatChanges) {
  EXPECT_THAT(minor({first_claims, first_copies, first_wins}, {.object = first_copy, .id = 8}),
              HasSubstr(rule::object_is_dead));
}

TEST_F(CheckerTest, RejectsAMoveWithNoEvent) {
  EXPECT_THAT(minor({}, {first_copy}), HasSubstr("0x2008 is held in the heap, and free"));
}

TEST_F(CheckerTest, RejectsAMoveBetweenCycles) {
  ASSERT_EQ(minor({}, {origin}), "");
  EXPECT_THAT(census(Kind::minor_began, {first_copy}), HasSubstr(rule::id_is_not_in_use));
}

TEST_F(CheckerTest, RejectsCopyingAPin) {
  EXPECT_THAT(minor({first_claims, first_copies, first_wins},
                    {.object = first_copy, .root_kind = Kind::pin}),
              HasSubstr(rule::pins_come_first));
}

TEST_F(CheckerTest, CompactionCommits) {
  EXPECT_EQ(compaction({reserves, evacuates, commits}, {first_copy}), "");
  EXPECT_EQ(counts["commit"], 1);
}

TEST_F(CheckerTest, CompactionAborts) {
  EXPECT_EQ(compaction({reserves, aborts}, {origin}), "");
  EXPECT_EQ(counts["abort"], 1);
}

TEST_F(CheckerTest, RejectsAnAbortThatChangesASlot) {
  EXPECT_THAT(compaction({reserves, aborts}, {.object = origin, .slot = first_copy}),
              HasSubstr("slot 0 of #1 is 0x2008 in the heap, and 0x1008 in the model"));
}

TEST_F(CheckerTest, RejectsALateAbort) {
  EXPECT_THAT(compaction({reserves, evacuates, aborts}, {origin}),
              HasSubstr(rule::abort_precedes_copying));
}

TEST_F(CheckerTest, RejectsAnUnreservedDestination) {
  EXPECT_THAT(compaction({evacuates, commits}, {first_copy}),
              HasSubstr(rule::destination_is_reserved));
}

TEST_F(CheckerTest, RejectsCompactingAPin) {
  EXPECT_THAT(
      compaction({reserves, evacuates, commits}, {.object = first_copy, .root_kind = Kind::pin}),
      HasSubstr(rule::source_is_not_pinned));
}

TEST_F(CheckerTest, RejectsACompactionThatNeverEnds) {
  EXPECT_THAT(compaction({reserves}, {origin}), HasSubstr("neither committed nor aborted"));
}

}  // namespace
}  // namespace midden::models
