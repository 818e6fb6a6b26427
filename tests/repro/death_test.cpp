// Real deaths, under the real sanitisers, as the launcher sees them.

#include "repro/launch/launcher.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

using fake::Mishap;

Outcome outcome_of(Mishap mishap, const LaunchOptions& options = {},
                   const std::string& first_step = "poll\n") {
  Launcher launcher(MIDDEN_FAKE_DIR "/libexec/midden");
  return launcher.launch(scenario_of(first_step + "minor\n" + step_for(mishap)), options).outcome;
}

Finding finding_of(const Outcome& outcome) { return outcome.finding.value_or(Finding{}); }

void expect_last_words(const Outcome& outcome) {
  EXPECT_EQ(finding_of(outcome).step, (StepIndex{0, 2}));
  EXPECT_EQ(finding_of(outcome).cycle, "major #2");
  EXPECT_EQ(outcome.probes[Probe::minor], 1);
}

TEST(Death, UseAfterFreeHasOneSignatureAtAnySize) {
  for (const char* step : {"alloc r0 array 1\n", "alloc r0 array 5000\n"}) {
    const Outcome outcome = outcome_of(Mishap::use_after_free, {}, step);
    EXPECT_EQ(finding_of(outcome).signature,
              "heap-use-after-free in fake::read_freed < fake::bring_about");
    expect_last_words(outcome);
  }
}

TEST(Death, UndefinedBehaviourIsFatal) {
  const Outcome outcome = outcome_of(Mishap::overflow);
  EXPECT_EQ(finding_of(outcome).signature,
            "undefined-behaviour in fake::overflow < fake::bring_about");
  expect_last_words(outcome);
}

TEST(Death, ALeakFailsARunThatWouldHavePassed) {
  EXPECT_EQ(finding_of(outcome_of(Mishap::leak)).signature,
            "leak in fake::leak < fake::bring_about");
  EXPECT_EQ(outcome_of(Mishap::leak, {.leak_check = LeakCheck::off}).verdict(), Verdict::pass);
}

TEST(Death, ARaceNamesBothAccesses) {
  const Outcome outcome = outcome_of(Mishap::race, {.flavour = Flavour::tsan});
  EXPECT_EQ(finding_of(outcome).signature, "data-race in fake::write_first and fake::write_second");
  expect_last_words(outcome);
}

TEST(Death, AMissingRunnerIsAnErrorAndNoFinding) {
  EXPECT_THROW(Launcher("/no/such/folder").launch(Scenario{}), std::runtime_error);
}

class DeathInAnyFlavour : public testing::TestWithParam<Flavour> {};

TEST_P(DeathInAnyFlavour, WildWrite) {
  const Outcome outcome = outcome_of(Mishap::wild_write, {.flavour = GetParam()});
  EXPECT_EQ(finding_of(outcome).signature, "segv in fake::write_wildly < fake::bring_about");
  expect_last_words(outcome);
}

TEST_P(DeathInAnyFlavour, FailedCheck) {
  const Outcome outcome = outcome_of(Mishap::failed_check, {.flavour = GetParam()});
  EXPECT_EQ(finding_of(outcome).signature,
            "check-failed 'the number is zero (or else)' in fake::fail_check < fake::bring_about");
  expect_last_words(outcome);
}

TEST_P(DeathInAnyFlavour, Hang) {
  const Outcome outcome =
      outcome_of(Mishap::hang, {.flavour = GetParam(), .time_limit = std::chrono::seconds(2)});
  EXPECT_EQ(finding_of(outcome).signature, "hang");
  expect_last_words(outcome);
}

TEST_P(DeathInAnyFlavour, SuccessWithoutAnOutcomeIsAFailure) {
  EXPECT_EQ(finding_of(outcome_of(Mishap::early_exit, {.flavour = GetParam()})).signature, "exit");
}

INSTANTIATE_TEST_SUITE_P(, DeathInAnyFlavour,
                         testing::Values(Flavour::checked, Flavour::tsan, Flavour::release),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST(Repeats, OneMutatorCanRaceWithItsHelpersOnRealThreads) {
  Scenario scenario;
  scenario.threads.resize(1);
  EXPECT_TRUE(repeats_exactly(scenario, Flavour::tsan));
  scenario.heap.helpers = 1;
  EXPECT_FALSE(repeats_exactly(scenario, Flavour::tsan));
  EXPECT_TRUE(repeats_exactly(scenario, Flavour::checked));
}

}  // namespace
}  // namespace midden::repro
