#include "fuzz/campaign/roster.h"

#include <gtest/gtest.h>

namespace midden::fuzz {
namespace {

using namespace std::chrono_literals;

Plan plan_for(std::size_t jobs) {
  Plan plan;
  plan.jobs = jobs;
  plan.time = 1min;
  return plan;
}

Assignment next(Roster& roster) { return roster.assign().value_or(Assignment{}); }

TEST(Roster, GivesEachTargetAJobOfItsOwnForGood) {
  Roster roster(plan_for(2));
  EXPECT_EQ(next(roster).target, Target::midgc);
  EXPECT_EQ(next(roster).target, Target::lifecycle);
  EXPECT_GT(roster.shift(), 1min);
}

TEST(Roster, HasTheTargetsTakeTurnsOnOneJob) {
  Roster roster(plan_for(1));
  EXPECT_LE(roster.shift(), 30s);
  for (const Target target : {Target::midgc, Target::lifecycle, Target::midgc, Target::lifecycle}) {
    const Assignment assignment = next(roster);
    EXPECT_EQ(assignment.target, target);
    roster.retire(assignment, {.scenarios = 1, .cpu_ns = 1000});
  }
}

TEST(Roster, HandsOnWhatADeadWorkerLeftUndoneWithANewSeed) {
  Plan plan = plan_for(1);
  plan.targets = {Target::midgc};
  plan.scenarios = 10;
  Roster roster(plan);

  const Assignment first = next(roster);
  EXPECT_FALSE(roster.assign());
  roster.retire(first, {.scenarios = 3});
  const Assignment second = next(roster);
  EXPECT_EQ(second.scenarios, 7);
  EXPECT_NE(second.seed, first.seed);
}

}  // namespace
}  // namespace midden::fuzz
