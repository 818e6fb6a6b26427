#include "fuzz/campaign/roster.h"

#include <gtest/gtest.h>

#include <map>

namespace midden::fuzz {
namespace {

using namespace std::chrono_literals;

Plan plan_for(std::size_t jobs, std::chrono::seconds time = 1min) {
  return plan_the_rest(settle_agenda({.time = time}, {}, {}), {}, {.jobs = jobs}, 0);
}

Assignment next(Roster& roster) { return roster.assign().value_or(Assignment{}); }

TEST(Roster, GivesEachLaneAJobOfItsOwnIfThereAreEnough) {
  Roster roster(plan_for(2), {});
  EXPECT_EQ(next(roster).lane, Lane::midgc);
  EXPECT_EQ(next(roster).lane, Lane::lifecycle);
  EXPECT_GT(roster.shift(), 1min);
}

TEST(Roster, GivesEveryLaneTheSameTimeOnAnyNumberOfJobs) {
  for (const std::size_t jobs : {1U, 2U, 4U, 5U, 6U, 7U, 64U}) {
    const Plan plan = plan_for(jobs, 8h);
    Roster roster(plan, {});
    std::map<Lane, Seconds> time;
    for (Seconds now{}; now + 1s < plan.time; now += roster.shift()) {
      std::vector<Assignment> shift;
      while (shift.size() != jobs) shift.push_back(next(roster));
      for (const Assignment& assignment : shift) {
        roster.retire(assignment, 1);
        roster.charge(assignment.lane, roster.shift());
        time[assignment.lane] += roster.shift();
      }
    }
    const Seconds share = Seconds(8h) * jobs / lane_table.size();
    for (const LaneInfo& info : lane_table) {
      EXPECT_NEAR(time[info.lane].count(), share.count(), 1) << info.name << " on " << jobs;
    }
  }
}

TEST(Roster, ResumesWithTheLaneThatIsBehindAndWithNewSeeds) {
  Roster first(plan_for(1), {});
  Roster resumed(plan_for(1), {.runs = {{.lanes = {{Lane::midgc, {.cpu_ns = 1000}}}}}});
  const Assignment assignment = next(resumed);
  EXPECT_EQ(assignment.lane, Lane::lifecycle);
  EXPECT_NE(assignment.seed, next(first).seed);
}

TEST(Roster, HandsOnWhatADeadWorkerLeftUndoneWithANewSeed) {
  Roster roster({.lanes = {Lane::midgc}, .scenarios = 10}, {});
  const Assignment first = next(roster);
  EXPECT_FALSE(roster.assign());
  roster.retire(first, 3);
  const Assignment second = next(roster);
  EXPECT_EQ(second.scenarios, 7);
  EXPECT_NE(second.seed, first.seed);
}

}  // namespace
}  // namespace midden::fuzz
