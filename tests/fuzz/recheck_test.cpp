#include "repro/scenario/scenario_file.h"
#include "tests/fuzz/fuzz_tool.h"

namespace midden::fuzz {
namespace {

using nlohmann::json;

class Recheck : public FuzzTool {
 protected:
  Recheck() { adopt_first_release_folder(); }

  json recheck_with(const char* flaw_name) {
    give_flaw(flaw_name);
    return json_from({"recheck", out, "--seed", "1"});
  }

  void edit_record(const json& changes) const { edit_json(finding / "finding.json", changes); }

  std::filesystem::path finding = out / "findings" / "lost-object-5901f4dc";
};

TEST_F(Recheck, SaysFixedAfterAThousandFreshSchedules) {
  const json result = recheck_with("none");
  EXPECT_EQ(result["verdict"], "pass");
  EXPECT_EQ(result["findings"][0]["status"], "fixed");
  EXPECT_EQ(result["findings"][0]["schedules"], 1000);
  EXPECT_EQ(result["scenarios"], 1001);
}

TEST_F(Recheck, SaysFailingWhileTheBugIsThere) {
  for (const char* const flaw_name : {"finding", "crash"}) {
    const json result = recheck_with(flaw_name);
    EXPECT_EQ(result["verdict"], "fail");
    EXPECT_EQ(result["findings"][0]["status"], "failing");
  }
}

TEST_F(Recheck, SeesThroughAFixThatOnlyShiftsTheScheduleAndSavesTheNewOne) {
  const json result = recheck_with("rare-schedule");
  EXPECT_EQ(result["findings"][0]["status"], "failing");
  EXPECT_TRUE(says(result["findings"][0]["replay"].get<std::string>(), "rechecked.scn"));
  EXPECT_EQ(repro::load_scenario(finding / "rechecked.scn").scenario.schedule.seed % 50, 7);
}

TEST_F(Recheck, TriesTheScheduleThatFailedLastTime) {
  recheck_with("rare-schedule");
  const json again = json_from({"recheck", out, "--schedules", "1", "--seed", "2"})["findings"][0];
  EXPECT_TRUE(says(again["explanation"].get<std::string>(), "rechecked.scn fails"));
}

TEST_F(Recheck, RunsAsManySchedulesAsTheStoredRateCallsFor) {
  edit_record({{"failure_rate", {{"failures", 8}, {"schedules", 1000}}}});
  const json result = recheck_with("none")["findings"][0];
  EXPECT_EQ(result["status"], "fixed");
  EXPECT_GT(result["schedules"], 3000);
  EXPECT_GT(result["confidence"], 0.999);
  EXPECT_TRUE(says(result["explanation"].get<std::string>(), "the confidence is 99.9%"));
}

TEST_F(Recheck, DoesNotSayFixedOnTooFewSchedules) {
  give_flaw("none");
  for (const int failures : {8, 0}) {
    edit_record({{"failure_rate", {{"failures", failures}, {"schedules", 16'000}}}});
    EXPECT_EQ(json_from({"recheck", out, "--schedules", "100"})["verdict"], "vacuous");
  }
}

TEST_F(Recheck, IsVacuousIfTheCaseNoLongerReachesItsSubject) {
  const json result = recheck_with("no-probe");
  EXPECT_EQ(result["verdict"], "vacuous");
  EXPECT_TRUE(says(result["findings"][0]["explanation"].get<std::string>(), "require minor"));
}

TEST_F(Recheck, DoesNotCallAFlakyFindingFixed) {
  edit_record({{"confirmed", false}});
  EXPECT_EQ(recheck_with("none")["findings"][0]["status"], "vacuous");
}

TEST_F(Recheck, IsVacuousWithNoFinding) {
  remove_all(finding);
  EXPECT_EQ(recheck_with("none")["findings"][0]["status"], "vacuous");
  remove_all(out / "runs");
  EXPECT_EQ(recheck_with("none")["verdict"], "vacuous");
}

TEST_F(Recheck, TakesAFindingByNameAndRefusesAnUnknownOne) {
  give_flaw("finding");
  EXPECT_EQ(tool({"recheck", "--finding", finding.filename(), out}).status.code, 1);
  const ProcessResult result = tool({"recheck", out, "--finding", "other"});
  EXPECT_EQ(result.status.code, 2);
  EXPECT_TRUE(says(result.errors, "holds none called 'other'"));
}

TEST_F(Recheck, FreshSchedulesReachAnInterleavingThatTheStoredOneMisses) {
  write_atomically(finding / "minimized.scn",
                   "midden-scenario 1\nrequire mutator_parked\n"
                   "thread\nalloc r0 pair\npoll\nthread\nminor\n");
  const json result = json_from({"recheck", out, "--schedules", "100", "--seed", "1"});
  EXPECT_EQ(result["findings"][0]["status"], "fixed");
  EXPECT_LT(result["probes"]["mutator_parked"], 100);
}

// The stand-in fires one probe only when the bug shows, and another that is unrelated to the bug.
// The minimised scenario must require neither.
TEST_F(Recheck, IsGivenARateAndNoIncidentalRequirementByTheCampaign) {
  remove_all(out);
  give_flaw("race");
  const json found = json_from(run({"--scenarios", "20000", "--stop-at-first"}))["findings"].at(0);
  EXPECT_EQ(found["failure_rate"]["failures"], 8);
  EXPECT_NEAR(found["failure_rate"]["schedules"].get<double>(), 8 * 50, 300);
  const repro::Scenario kept = repro::load_scenario(found["minimized"].get<std::string>()).scenario;
  EXPECT_GT(kept.wanted_schedules, 7 * 50);
  EXPECT_EQ(kept.required, std::vector{Probe::minor});
  EXPECT_EQ(recheck_with("none")["verdict"], "pass");
}

TEST_F(Recheck, RunsAPropertyAgain) {
  edit_record({{"property", {{"name", "IdsAndPinsHold"}, {"seed", 1}, {"cases", 200}}}});
  const Arguments recheck{"recheck", out, "--schedules", "200", "--seed", "1"};
  EXPECT_EQ(json_from(recheck)["findings"][0]["status"], "fixed");
  edit_record({{"property", {{"name", "SinceRenamed"}, {"seed", 1}, {"cases", 200}}}});
  EXPECT_EQ(json_from(recheck)["findings"][0]["status"], "vacuous");
}

TEST_F(Recheck, DoesNotCallAFlakyPropertyFixed) {
  edit_record({{"confirmed", false},
               {"property", {{"name", "IdsAndPinsHold"}, {"seed", 1}, {"cases", 200}}}});
  const json result = json_from({"recheck", out, "--schedules", "200", "--seed", "1"});
  EXPECT_EQ(result["findings"][0]["status"], "vacuous");
  EXPECT_TRUE(says(result["findings"][0]["explanation"].get<std::string>(), "never did fail"));
}

TEST_F(Recheck, KeepsTheMemoryLimitThatAFindingBroke) {
  give_flaw("heavy");
  const Arguments recheck{"recheck", out, "--schedules", "1"};
  edit_record({{"signature", "out-of-memory"}});
  remove_all(out / "runs");
  EXPECT_EQ(json_from(recheck)["verdict"], "pass");
  edit_record({{"memory_limit_bytes", 200U << 20U}});
  EXPECT_EQ(json_from(recheck)["verdict"], "fail");
}

TEST_F(Recheck, RunsTheOriginalInputToo) {
  const json result = recheck_with("half-fixed");
  EXPECT_EQ(result["verdict"], "fail");
  EXPECT_TRUE(says(result["findings"][0]["replay"].get<std::string>(), "original.scn"));
}

TEST_F(Recheck, RunsUnexaminedInputsAndNeverCallsThemFixed) {
  copy_file(finding / "original.scn", created(out / "unexamined" / "midgc.7") / "input.scn");
  EXPECT_EQ(recheck_with("none")["verdict"], "vacuous");
  const json unexamined = recheck_with("finding")["findings"].at(1);
  EXPECT_EQ(unexamined["status"], "failing");
  EXPECT_TRUE(says(unexamined["replay"].get<std::string>(), "midgc.7/input.scn"));
}

TEST_F(Recheck, GivesItsVerdictEvenIfItCannotSaveTheSchedule) {
  created(finding / "rechecked.scn");
  EXPECT_EQ(recheck_with("rare-schedule")["verdict"], "fail");
}

}  // namespace
}  // namespace midden::fuzz
