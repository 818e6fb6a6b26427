// Tests of the harness itself. They show that a property can fail, and that it can be vacuous.

#include "props/generators.h"
#include "props/property.h"
#include "repro/scenario/scenario_file.h"

namespace midden::props {
namespace {

TestResult evaluate_in_scratch(const std::string& name, const Property& property) {
  const auto folder = std::filesystem::path(::testing::TempDir()) / "midden-props";
  return evaluate(name, {.out = folder}, property);
}

TEST(Harness, ACounterexampleIsShrunkAndSavedAsAScenario) {
  const TestResult result = evaluate_in_scratch("nothing-moves", [](Trial& trial) {
    const repro::Steps steps = interrupted(Graph(*any_graph(), {}).steps, *any_collections());
    RC_ASSERT(trial.run({}, steps).exercise.objects_moved == 0U);
  });

  ASSERT_EQ(result.verdict, Verdict::fail);
  EXPECT_NE(result.explanation.find("midden-repro replay " + result.scenario), std::string::npos);
  const repro::Scenario saved = repro::load_scenario(result.scenario).scenario;
  std::filesystem::remove(result.scenario);
  // The smallest failure has four steps that build an empty graph, and one collection.
  EXPECT_EQ(saved.threads.at(0).size(), 5U);
  EXPECT_GT(Trial().run(saved).exercise.objects_moved, 0U);
}

TEST(Harness, ACounterexampleWithNoScenarioIsReplayedByItsSeed) {
  const auto never_six = [](Trial& /*trial*/) { RC_ASSERT(*below<int>(6) != 5); };
  const TestResult result = evaluate_in_scratch("Die", never_six);
  std::filesystem::remove(result.scenario);
  EXPECT_TRUE(
      result.explanation.ends_with("midden-props --gtest_filter='*.Die' --seed 1 --cases 200"));
}

TEST(Harness, ARareSubjectMakesAPropertyVacuous) {
  const auto rarely = [](Trial& trial) { trial.subjects["a double six"] = *below<int>(36) == 35; };
  const TestResult result = evaluate_in_scratch("rarely", rarely);
  EXPECT_EQ(result.verdict, Verdict::vacuous);
  EXPECT_NE(result.explanation.find("a double six in "), std::string::npos);
}

TEST(Harness, APropertyWithNoSubjectIsVacuous) {
  EXPECT_EQ(evaluate_in_scratch("idle", [](Trial& /*trial*/) {}).verdict, Verdict::vacuous);
}

}  // namespace
}  // namespace midden::props
