// A campaign's verdict is the same whatever the machine does to it.

#include <csignal>
#include <sstream>

#include "fuzz/folder/records.h"
#include "tests/fuzz/fuzz_tool.h"

namespace midden::fuzz {
namespace {

using nlohmann::json;

class Disturbance : public FuzzTool {
 protected:
  Disturbance() { give_flaw("none"); }

  // Runs `program` with its `own` arguments, followed by the tool's path and the tool's
  // `arguments`.
  ProcessResult tool_under(const std::string& program, Arguments own,
                           const Arguments& arguments) const {
    Command wrapped = command(arguments);
    own.push_back(std::exchange(wrapped.program, program));
    wrapped.arguments.insert(wrapped.arguments.begin(), own.begin(), own.end());
    return run_process(wrapped, patience);
  }

  ProcessResult disturbed() const {
    return tool_under(MIDDEN_CI_DIR "/disturb",
                      {"--gap", "200", "--freeze", "100", "--count", "12", "--seed", "1", "--tool"},
                      {out, "--target", "midgc", "--jobs", "1", "--time", "2s"});
  }

  // Waits for a worker other than `earlier` and other than the canary's, and returns its process
  // ID.
  pid_t next_worker(Process& campaign, pid_t earlier) const {
    const std::string id = std::to_string(campaign.id());
    pid_t worker = 0;
    wait_until(campaign, [&] {
      worker = 0;
      std::istringstream(read_file("/proc/" + id + "/task/" + id + "/children")) >> worker;
      const std::string line = read_file("/proc/" + std::to_string(worker) + "/cmdline");
      return worker != earlier && line.find(Folder(out).corpus(Lane::midgc)) != std::string::npos;
    });
    return worker;
  }
};

TEST_F(Disturbance, ASoundCollectorPasses) {
  const ProcessResult result = disturbed();
  EXPECT_EQ(result.status.code, 0) << result.output << result.errors;
  EXPECT_TRUE(says(result.output, "children got"));
}

TEST_F(Disturbance, AFlawedCollectorFailsWithItsOwnFinding) {
  give_flaw("finding");
  const ProcessResult result = disturbed();
  EXPECT_EQ(result.status.code, 1) << result.output << result.errors;
  const json findings = json_from({"report", out})["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["signature"], "lost-object minor");
}

TEST_F(Disturbance, ASignalledWorkerIsReplacedAndLeavesNoFailure) {
  Process campaign(command(run({"--time", "8h", "--json"})));
  pid_t worker = next_worker(campaign, 0);
  for (const int signal : {SIGTERM, SIGSEGV, SIGABRT, SIGKILL}) {
    // Once its tally is mapped, it is about to run its first scenario.
    const std::string maps = "/proc/" + std::to_string(worker) + "/maps";
    wait_until(campaign, [&] { return read_file(maps).find("/tally") != std::string::npos; });
    ::kill(worker, signal);
    worker = next_worker(campaign, worker);
  }
  campaign.send(SIGINT);
  ASSERT_TRUE(campaign.wait_for(patience));
  const json summary = json::parse(campaign.take_output());
  EXPECT_EQ(summary["findings"], json::array());
  EXPECT_EQ(summary["unexamined"], 0);
  EXPECT_TRUE(says(campaign.take_errors(), "stopped from outside by SIGTERM"));
}

TEST_F(Disturbance, AHangThatIsNotYetJudgedUsesUpNoneOfTheTime) {
  give_flaw("hang");
  Process campaign(command(run({"--time", "8h"})));
  wait_until(campaign, [&] { return !entries_of(out / "runs").empty(); });
  const std::filesystem::path file = entries_of(out / "runs").at(0);
  json before;
  json after = json_in(file);
  do {
    const auto written = last_write_time(file);
    wait_until(campaign, [&] { return last_write_time(file) != written; });
    before = std::exchange(after, json_in(file));
  } while (after["scenarios"] == 0 || after["scenarios"] != before["scenarios"]);
  EXPECT_EQ(after["seconds"], before["seconds"]);
}

// This is what the OOM killer does in a container with too little memory.
TEST_F(Disturbance, AnInputThatIsKilledEachTimeGivesNoVerdict) {
  give_flaw("killed");
  const ProcessResult result = tool(run({"--scenarios", "2000"}));
  EXPECT_EQ(result.status.code, 2);
  EXPECT_TRUE(says(result.errors, "OOM killer"));
  EXPECT_NE(json_from({"report", out})["verdict"], "fail");
}

TEST_F(Disturbance, AFailureThatASignalCutShortIsFoundOnReplay) {
  give_flaw("killed-in-worker");
  const json findings = json_from(run({"--scenarios", "2000", "--stop-at-first"}))["findings"];
  EXPECT_EQ(findings.at(0)["signature"], "lost-object minor");
}

TEST_F(Disturbance, ABadStartDoesNotSpoilTheFolder) {
  const ProcessResult result = tool_under("bash", {"-c", R"(ulimit -v 8000000; exec "$0" "$@")"},
                                          run({"--scenarios", "50"}));
  EXPECT_EQ(result.status.code, 2);
  EXPECT_TRUE(says(result.errors, "could not start"));
  EXPECT_EQ(json_from({"resume", out})["verdict"], "pass");
}

TEST(Canaries, AMissCountsOnlyAgainstARunThatFuzzed) {
  const auto after_miss = [](std::uint64_t scenarios) {
    const RunRecord missed{
        .lanes = {{.tally = {.scenarios = scenarios}, .canary = Canary::missed}}};
    const RunRecord caught{.lanes = {{.tally = {.scenarios = 9}, .canary = Canary::caught}}};
    return Summary{.runs = {missed, caught}}.lanes().at(0).canary;
  };
  EXPECT_EQ(after_miss(0), Canary::caught);
  EXPECT_EQ(after_miss(1), Canary::missed);
}

}  // namespace
}  // namespace midden::fuzz
