// Whatever becomes of the child of a fork, its parent hears of it.

#include "repro/runner/forked_child.h"

#include <gtest/gtest.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace midden::repro {
namespace {

Finding finding_of_child(const std::function<Outcome()>& body) {
  return ForkedChild(body).await().finding.value_or(Finding{});
}

TEST(ForkedChild, HandsBackItsOutcome) {
  const Outcome outcome = ForkedChild([] { return Outcome{.exercise = {.minors = 7}}; }).await();
  EXPECT_FALSE(outcome.finding);
  EXPECT_EQ(outcome.exercise.minors, 7U);
}

TEST(ForkedChild, ThatCrashesIsAFindingWithItsLastWords) {
  const Finding finding = finding_of_child([]() -> Outcome {
    std::fputs("last words\n", stderr);
    std::abort();
  });
  ASSERT_EQ(finding.signature, "crash-in-child");
  EXPECT_EQ(finding.evidence.back(), "last words");
}

TEST(ForkedChild, ThatExitsWithNoOutcomeIsAFinding) {
  EXPECT_EQ(finding_of_child([]() -> Outcome { std::_Exit(0); }).signature, "crash-in-child");
}

TEST(ForkedChild, ThatIsKilledFromOutsideEndsTheRunWithNoFinding) {
  const auto killed = []() -> Outcome { std::_Exit(std::raise(SIGKILL)); };
  EXPECT_EXIT(finding_of_child(killed), testing::ExitedWithCode(2), "from outside by SIGKILL");
}

TEST(ForkedChild, ThatHangsIsAFinding) {
  const auto sleep_for_ever = []() -> Outcome {
    while (true) pause();
  };
  EXPECT_EQ(finding_of_child(sleep_for_ever).signature, "hang-in-child");
}

}  // namespace
}  // namespace midden::repro
