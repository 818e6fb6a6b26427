// Proof that a property can fail, and can be vacuous.

#include <gtest/gtest.h>

#include "props/generators.h"
#include "props/property.h"
#include "repro/scenario/scenario_file.h"

namespace midden::props {
namespace {

Options scratch_options() {
  return {.out = std::filesystem::path(::testing::TempDir()) / "midden-props"};
}

TEST(Harness, ACounterexampleIsShrunkAndSavedAsAScenario) {
  std::string explanation;
  const auto nothing_moves = [](Trial& trial) {
    repro::Scenario scenario;
    scenario.threads.push_back(
        interrupted(Graph(*any_graph(), scenario.heap).build(), *any_collections()));
    RC_ASSERT(trial.run(scenario).exercise.objects_moved == 0U);
  };
  const PropertyReport report =
      evaluate("nothing-moves", scratch_options(), nothing_moves, explanation);

  ASSERT_EQ(report.verdict, Verdict::fail);
  EXPECT_NE(explanation.find("midden-repro replay " + report.saved), std::string::npos);
  const repro::Scenario saved = repro::load_scenario(report.saved).scenario;
  std::filesystem::remove(report.saved);
  // The empty graph takes four steps, and one collection moves its arrays.
  EXPECT_EQ(saved.threads.at(0).size(), 5U);
  EXPECT_GT(Trial().run(saved).exercise.objects_moved, 0U);
}

TEST(Harness, ACounterexampleWithNoScenarioIsReplayedByItsSeed) {
  std::string explanation;
  const auto never_six = [](Trial& /*trial*/) { RC_ASSERT(*below<int>(6) != 5); };
  std::filesystem::remove(evaluate("Die", scratch_options(), never_six, explanation).saved);
  EXPECT_TRUE(explanation.ends_with("midden-props --gtest_filter='*.Die' --seed 1 --cases 200"));
}

TEST(Harness, ARareSubjectMakesAPropertyVacuous) {
  std::string explanation;
  const auto rarely = [](Trial& trial) { trial.subject("a double six", *below<int>(36) == 35); };
  EXPECT_EQ(evaluate("rarely", scratch_options(), rarely, explanation).verdict, Verdict::vacuous);
  EXPECT_NE(explanation.find("a double six in "), std::string::npos);
}

TEST(Harness, APropertyWithNoSubjectIsVacuous) {
  std::string explanation;
  EXPECT_EQ(evaluate(
                "idle", scratch_options(), [](Trial& /*trial*/) {}, explanation)
                .verdict,
            Verdict::vacuous);
}

}  // namespace
}  // namespace midden::props
