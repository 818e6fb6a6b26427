#include "tests/instruments/support.h"

namespace midden::test {
namespace {

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

TEST(Verdict, WithNoInstrumentNothingIsPrinted) {
  EXPECT_EQ(
      play({"push-loop"}, {"MIDDEN_ZEAL=0", "MIDDEN_VERIFY=off", "MIDDEN_NURSERY_MB=1"}).errors,
      "");
}

TEST(Verdict, EachCauseOfAVacuousRunIsNamed) {
  struct Case {
    const char* part;
    const char* variable;
    const char* cause;
  };
  for (const auto [part, variable, cause] : std::initializer_list<Case>{
           {"loop-without-polls", "MIDDEN_ZEAL=1", "no poll reached"},
           {"churn-loop", "MIDDEN_ZEAL=1000", "no poll reached, and too little allocated"},
           {"loop-in-a-scope", "MIDDEN_ZEAL=1", "a no-collection scope held at every poll"},
           {"loop-in-a-constructor", "MIDDEN_ZEAL=2", "a constructor was running at every poll"},
           {"loop-with-nothing-live", "MIDDEN_ZEAL=1", "nothing live to move"},
           {"compute-loop", "MIDDEN_ZEAL=1000", "zeal fell due at none"},
           {"push-loop", "MIDDEN_PROTECT_FROMSPACE=1", "no collection ran"},
           {"nothing", "MIDDEN_ZEAL=1", "no heap was created"}}) {
    const ProcessResult run = play({part}, {variable});
    EXPECT_TRUE(run.status.succeeded()) << part;
    EXPECT_THAT(run.errors,
                ContainsRegex(std::string("midden: VACUOUS: no object moved.*: ") + cause));
    const ProcessResult required = play({part}, {variable, "MIDDEN_REQUIRE=moved"});
    EXPECT_EQ(required.status.code, 3) << part;
    EXPECT_EQ(required.output, run.output);
  }
}

TEST(Verdict, ZealThatForcedNothingIsVacuousEvenIfOtherCollectionsMoved) {
  const ProcessResult run = play({"stale-old-pointer"}, {"MIDDEN_ZEAL=1000"});
  EXPECT_EQ(counter(run, "moved"), 1U);
  EXPECT_THAT(run.errors, HasSubstr("VACUOUS: zeal forced no collection: zeal fell due at none"));
}

TEST(Verdict, DeclinedPointsAreCountedByGuard) {
  const ProcessResult scope = play({"loop-in-a-scope"}, {"MIDDEN_ZEAL=1"});
  EXPECT_EQ(counter(scope, "in_scope"), 201U);
  EXPECT_EQ(counter(scope, "in_constructor"), 0U);
  const ProcessResult constructor = play({"loop-in-a-constructor"}, {"MIDDEN_ZEAL=1"});
  EXPECT_EQ(counter(constructor, "in_scope"), 0U);
  EXPECT_EQ(counter(constructor, "in_constructor"), 200U);
}

TEST(Verdict, ARunThatNeverPollsIsToldSo) {
  const ProcessResult run = play({"push-loop"}, {"MIDDEN_ZEAL=1", "MIDDEN_REQUIRE=moved,polls"});
  EXPECT_THAT(run.errors, HasSubstr("note: no collection came at a poll: no poll reached"));
  EXPECT_THAT(run.errors, HasSubstr("MIDDEN_REQUIRE is not met: polls=0\n"));
  EXPECT_EQ(run.status.code, 3);
}

TEST(Verdict, CountersAndProbesCanBothBeRequired) {
  const ProcessResult met =
      play({"push-loop"},
           {"MIDDEN_ZEAL=1", "MIDDEN_REQUIRE=Slots_Remembered, kept_by_remembered,major"});
  EXPECT_TRUE(met.status.succeeded()) << met.errors;
  const ProcessResult unmet = play(
      {"churn-loop"}, {"MIDDEN_ZEAL=1", "MIDDEN_REQUIRE=kept_by_remembered,large_freed,major"});
  EXPECT_THAT(unmet.errors, HasSubstr("is not met: kept_by_remembered=0 large_freed=0\n"));
}

TEST(Verdict, ItComesOnExitWithTheHeapAliveAndSkipsNoHandler) {
  const ProcessResult run =
      play({"exit-with-heap-alive"}, {"MIDDEN_ZEAL=1", "MIDDEN_REQUIRE=poisoned"});
  EXPECT_EQ(counter(run, "forced"), 201U);
  EXPECT_EQ(run.output, "exit handler\n");
  EXPECT_EQ(run.status.code, 3);
}

TEST(Verdict, AllHeapsShareOneSummary) {
  const ProcessResult run = play({"two-heaps"}, {"MIDDEN_ZEAL=1"});
  EXPECT_EQ(occurrences(run.errors, "midden: running with"), 1U);
  EXPECT_EQ(occurrences(run.errors, "midden: summary"), 1U);
  EXPECT_EQ(counter(run, "forced"), 402U);
}

TEST(Verdict, TheSeedIsPrintedAtTheStartAndOnAFatalSignal) {
  const ProcessResult run = play({"wild-write"}, {"MIDDEN_ZEAL=1", "MIDDEN_SEED=4711"});
  EXPECT_EQ(run.errors,
            "midden: running with MIDDEN_ZEAL=1 MIDDEN_SEED=4711\n"
            "midden: signal 11, after zeal point 201, with MIDDEN_ZEAL=1 MIDDEN_SEED=4711\n");
  EXPECT_EQ(run.status.signal, SIGSEGV);
}

}  // namespace
}  // namespace midden::test
