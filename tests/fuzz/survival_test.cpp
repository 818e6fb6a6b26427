// A campaign must survive signals, kills, hangups and a full disk, and lose nothing.

#include <csignal>

#include "fuzz/campaign/worker.h"
#include "fuzz/folder/records.h"
#include "tests/fuzz/fuzz_tool.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

class Survival : public FuzzTool {
 protected:
  Survival() { give_flaw("none"); }

  std::uint64_t recorded_scenarios() const {
    return exists(out / "campaign.json") ? load_summary(Folder(out)).total().scenarios : 0;
  }

  void wait_for_progress(Process& campaign) const {
    const std::uint64_t before = recorded_scenarios();
    wait_until(campaign, [&] { return recorded_scenarios() > before; });
  }

  // Kills the campaign and waits for its workers to die. If one survives, the test times out.
  void kill_outright(Process& campaign) const {
    campaign.send(SIGKILL);
    ASSERT_TRUE(campaign.wait_for(patience));
    while (any_process_mentions(out)) ::usleep(10'000);
  }
};

TEST_F(Survival, CtrlCGivesASummaryAndLeavesNoWorker) {
  Process campaign(command(run({"--time", "8h", "--json"})));
  wait_for_progress(campaign);
  ASSERT_TRUE(any_process_mentions(out / "corpus"));

  campaign.send(SIGINT);
  ASSERT_TRUE(campaign.wait_for(patience));
  const json summary = json::parse(campaign.take_output());
  EXPECT_EQ(summary["state"], "interrupted");
  EXPECT_EQ(summary["scenarios"], recorded_scenarios());
  EXPECT_FALSE(any_process_mentions(out));
}

TEST_F(Survival, AfterAKillItResumesWithItsOwnProgramsForWhatIsLeft) {
  const fs::path doomed = scratch.path() / "build";
  fs::copy(build, doomed, fs::copy_options::recursive);
  build = doomed;
  Process campaign(command(run({"--scenarios", "1000000000"})));
  wait_for_progress(campaign);
  kill_outright(campaign);
  remove_all(doomed / "libexec");

  const json killed = json_from({"report", out});
  EXPECT_EQ(killed["state"], "interrupted");
  json agenda = json_in(out / "agenda.json");
  agenda["scenarios"] = killed["scenarios"].get<int>() + 100;
  write_atomically(out / "agenda.json", agenda.dump());

  const json resumed = json_from({"resume", out, "--jobs", "1"});
  EXPECT_EQ(resumed["verdict"], "pass");
  EXPECT_EQ(resumed["state"], "finished");
  EXPECT_EQ(resumed["scenarios"], agenda["scenarios"]);
  EXPECT_EQ(resumed["runs"].size(), 2);
  EXPECT_FALSE(exists(out / "build"));
}

TEST_F(Survival, AResumeFinishesAMinimisationThatAKillCutShort) {
  give_flaw("stalls-minimiser");
  Process campaign(command(run({"--scenarios", "400", "--stop-at-first"})));
  wait_until(campaign, [&] {
    return exists(out / "campaign.json") && !load_summary(Folder(out)).cases.empty();
  });
  kill_outright(campaign);
  ASSERT_EQ(json_from({"report", out})["findings"][0]["minimized"], nullptr);

  give_flaw("finding");
  EXPECT_EQ(json_from({"resume", out, "--jobs", "1"})["findings"][0]["minimized_steps"], 2);
}

TEST_F(Survival, AFailureThatAKillLeftUnexaminedFailsTheCampaignAndIsExaminedOnResume) {
  json_from(run({"--scenarios", "10"}));
  write_atomically(created(out / "unexamined" / "midgc.7") / "input.scn",
                   "midden-scenario 1\nminor\ncompact\nweak r0 r1\n");
  EXPECT_TRUE(says(tool({"report", out}).output, "FAIL: 1 failure not yet examined"));

  give_flaw("finding");
  const json resumed = json_from({"resume", out});
  EXPECT_EQ(resumed["unexamined"], 0);
  EXPECT_EQ(resumed["findings"][0]["original_steps"], 3);
  EXPECT_EQ(resumed["findings"][0]["minimized_steps"], 2);
}

// `script` gives the campaign a terminal, which hangs up when `script` is killed.
TEST_F(Survival, ItGoesOnWhenItsTerminalHangsUp) {
  const fs::path id_file = scratch.path() / "pid";
  Process terminal(
      {.program = "script",
       .arguments = {"--quiet", "--command",
                     R"(echo $$ >"$ID"; exec "$TOOL" run --target midgc --jobs 1 --out "$OUT")",
                     "/dev/null"},
       .environment = {"SHELL=/bin/sh", "ID=" + id_file.string(), "OUT=" + out.string(),
                       "TOOL=" + command({}).program.string()}});
  wait_for_progress(terminal);
  ASSERT_TRUE(says(terminal.take_output(), "\x1b[K"));
  terminal.send(SIGKILL);
  ASSERT_TRUE(terminal.wait_for(patience));

  const auto is_running = [&] { return load_summary(Folder(out)).state == State::running; };
  const std::uint64_t at_hangup = recorded_scenarios();
  while (is_running() && recorded_scenarios() == at_hangup) ::usleep(10'000);
  ASSERT_TRUE(is_running());

  ::kill(std::stoi(read_file(id_file)), SIGTERM);
  while (is_running()) ::usleep(10'000);
  EXPECT_TRUE(exists(out / "report.html"));
}

TEST_F(Survival, ASecondCampaignIsRefusedAndAReportIsNot) {
  Process campaign(command(run({"--time", "8h"})));
  wait_for_progress(campaign);
  for (const Arguments& second : {run({"--time", "8h"}),
                                  {"resume", out},
                                  {"merge", MIDDEN_FUZZ_FIXTURES "/version-1", "--out", out}}) {
    const ProcessResult result = tool(second);
    EXPECT_EQ(result.status.code, 2);
    EXPECT_TRUE(says(result.errors, "another campaign is running"));
  }
  const json report = json_from({"report", out});
  EXPECT_EQ(report["state"], "running");
  EXPECT_EQ(report["runs"].size(), 1);
  wait_for_progress(campaign);
}

TEST_F(Survival, ItStopsBeforeTheDiskIsFullAndCanBeResumed) {
  const ProcessResult result = tool(run({"--scenarios", "50", "--min-free-disk", "1000000000000"}));
  EXPECT_EQ(result.status.code, 2);
  EXPECT_TRUE(says(result.errors, "the disk is nearly full"));
  EXPECT_TRUE(says(result.errors, "midden-fuzz resume '" + out.string() + "'"));
  EXPECT_TRUE(says(tool({"resume", out}).errors, "the disk is nearly full"));
  EXPECT_EQ(json_from({"resume", out, "--min-free-disk", "1"})["scenarios"], 50);
}

TEST_F(Survival, AWriteToAFullDiskEndsItAndLosesNothing) {
  Process campaign(command(run({"--time", "8h"})));
  wait_for_progress(campaign);
  const std::uint64_t before = recorded_scenarios();
  const std::string draft =
      entries_of(out / "runs").at(0).string() + "." + std::to_string(campaign.id()) + ".tmp";
  wait_until(campaign, [&] { return ::symlink("/dev/full", draft.c_str()) == 0; });

  EXPECT_EQ(campaign.wait_for(patience).value_or(ExitStatus{}).code, 2);
  EXPECT_TRUE(says(campaign.take_errors(), "No space left on device"));
  EXPECT_FALSE(any_process_mentions(out));
  const std::uint64_t at_the_end = recorded_scenarios();
  EXPECT_GT(at_the_end, before);
  EXPECT_EQ(json_from({"resume", out, "--scenarios", "50"})["scenarios"], at_the_end + 50);
}

TEST_F(Survival, ACrashIsOnDiskBeforeTheCampaignGetsRoundToIt) {
  const Workspace workspace{Folder(out), Build(build), {.environment = {"FLAW=silent"}}};
  created(workspace.folder.work());
  const Assignment assignment{.lane = Lane::midgc, .seed = 1, .scenarios = 2000};
  {
    Worker worker(assignment, workspace);
    for (worker.watch(); !worker.has_ended(); worker.watch()) ::usleep(1000);
  }
  const Crash crash = load_crash(workspace.folder.unexamined() / assignment.name());
  EXPECT_TRUE(says(crash.input.value_or(""), "compact"));
  EXPECT_TRUE(says(crash.log, "INFO:"));
  EXPECT_EQ(crash.status.value_or(ExitStatus{}).code, 9);
}

TEST_F(Survival, ACrashThatLeftNoInputIsExplainedFromItsLogOnResume) {
  json_from(run({"--scenarios", "10"}));
  store_crash({.directory = created(out / "unexamined" / "midgc.7"),
               .status = ExitStatus{.signal = SIGKILL, .out_of_memory = true},
               .log = "last words\n"});
  EXPECT_EQ(json_from({"report", out})["unexamined"], 1);
  const json finding = json_from({"resume", out})["findings"].at(0);
  EXPECT_EQ(finding["signature"], "out-of-memory");
  EXPECT_EQ(read_if_present(finding["log"].get<std::string>()), "last words\n");
}

TEST_F(Survival, TroubleWithItsOwnProgramsNamesARemedyThatWorks) {
  ASSERT_EQ(tool(run({"--scenarios", "50", "--min-free-disk", "1000000000000"})).status.code, 2);
  const Arguments resume{"resume", out, "--min-free-disk", "1"};
  const std::string remedy = "delete '" + (out / "build").string() + "' to use the current build";
  const Build own(out / "build");
  fs::permissions(own.worker(Lane::midgc), fs::perms::owner_read);
  EXPECT_TRUE(says(tool(resume).errors, remedy));
  fs::permissions(own.tool(), fs::perms::owner_read);
  EXPECT_TRUE(says(tool(resume).errors, remedy));
  remove(own.worker(Lane::midgc));
  EXPECT_TRUE(says(tool(resume).errors, "which is missing; " + remedy));
  remove_all(out / "build");
  EXPECT_EQ(json_from(resume)["scenarios"], 50);
}

}  // namespace
}  // namespace midden::fuzz
