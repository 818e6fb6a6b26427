// Proof that each check on promotion can fail.

#include "repro/oracle/midden/promotion_check.h"

#include <gtest/gtest.h>

#include "repro/oracle/violation.h"

namespace midden::repro {
namespace {

// Each cycle meets one full young block of 256 leaves.
class Promotions {
 public:
  // "none", or the invariant that is broken and its circumstances.
  std::string cycle(Promotion treatment, std::size_t live_leaves, CycleKind kind = CycleKind::minor,
                    CycleCause cause = CycleCause::pacing) {
    AddressBook book(settings_);
    for (std::size_t i = 0; i != 256; ++i) {
      book.add({Kind::leaf, 0}, {i + 1, 0x7000'0000'0008 + 16 * i}).fate =
          i < live_leaves ? Fate::reachable : Fate::dead;
    }
    CycleStats claims{};
    claims.promotion = treatment;
    if (treatment == Promotion::untraced) untraced_bytes += 4096;
    if (kind != CycleKind::minor) untraced_bytes = 0;
    claims.untraced_bytes = untraced_bytes;
    claims.heap.nursery_budget_bytes = settings_.initial_nursery_bytes;
    try {
      check_.check(book.graph(), {1, kind, cause}, claims);
    } catch (const Violation& violation) {
      return violation.invariant + ":" + violation.circumstances;
    }
    return "none";
  }

  std::size_t untraced_bytes = 0;

 private:
  HeapSettings settings_{.initial_nursery_bytes = 4096,
                         .promotion = Promoting::adaptive,
                         .sample_bytes = 1024,
                         .untraced_budget_bytes = 8192,
                         .dead_budget_bytes = 500};
  PromotionCheck check_{settings_};
};

TEST(PromotionCheck, EachBudgetHoldsUntilAMajor) {
  Promotions heap;
  for (int round = 0; round != 2; ++round) {
    EXPECT_EQ(heap.cycle(Promotion::untraced, 230), "none");
    EXPECT_EQ(heap.cycle(Promotion::untraced, 230), "none");
    EXPECT_EQ(heap.cycle(Promotion::untraced, 256), "over-budget:untraced");
    EXPECT_EQ(heap.cycle(Promotion::traced, 236), "none");
    EXPECT_EQ(heap.cycle(Promotion::traced, 236), "over-budget:known garbage");
    EXPECT_EQ(heap.cycle(Promotion::copying, 0, CycleKind::major), "none");
  }
}

TEST(PromotionCheck, AChoiceNeedsItsEvidence) {
  EXPECT_EQ(Promotions().cycle(Promotion::untraced, 63), "wrong-promotion:unsampled");
  EXPECT_EQ(Promotions().cycle(Promotion::untraced, 200), "wrong-promotion:unsampled");
  EXPECT_EQ(Promotions().cycle(Promotion::traced, 200), "wrong-promotion:sparse");
  EXPECT_EQ(Promotions().cycle(Promotion::untraced, 256, CycleKind::major), "wrong-promotion:");
  EXPECT_EQ(Promotions().cycle(Promotion::untraced, 256, CycleKind::minor, CycleCause::requested),
            "wrong-promotion:");
}

TEST(PromotionCheck, TheCollectorsOwnAccountMustAgree) {
  Promotions heap;
  heap.untraced_bytes = 1;
  EXPECT_EQ(heap.cycle(Promotion::untraced, 256), "wrong-account:untraced_bytes");
}

TEST(PromotionCheck, WhatKeepsSurvivingIsNotCopiedAgain) {
  Promotions heap;
  EXPECT_EQ(heap.cycle(Promotion::copying, 256), "none");
  EXPECT_EQ(heap.cycle(Promotion::copying, 256), "needless-copy:");
}

}  // namespace
}  // namespace midden::repro
