// midden-fuzz run, on the real collector.

#include "fuzz/folder/build.h"
#include "midden/probes.h"
#include "tests/fuzz/fuzz_tool.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

using FuzzCommand = FuzzTool;

TEST_F(FuzzCommand, HelpGivesExamples) {
  const ProcessResult result = tool(run({"--help"}));
  EXPECT_TRUE(result.status.succeeded());
  EXPECT_TRUE(says(result.output, "midden-fuzz run --time 8h"));
}

TEST_F(FuzzCommand, NamesABadFlagAndCreatesNothing) {
  for (const Arguments& flags : std::vector<Arguments>{{"--time", "soon"},
                                                       {"--time", "0"},
                                                       {"--jobs", "0"},
                                                       {"--jobs", "-1"},
                                                       {"--scenarios", "-1"},
                                                       {"--seed", "x"},
                                                       {"--target", "all"},
                                                       {"--worker-memory", "0"},
                                                       {"--fast"}}) {
    const ProcessResult result = tool(run(flags));
    EXPECT_EQ(result.status.code, 2) << flags[0];
    EXPECT_TRUE(says(result.errors, flags[0]));
    EXPECT_FALSE(exists(out));
  }
}

TEST_F(FuzzCommand, LeavesAFolderThatIsInUseAlone) {
  write_atomically(created(out / "work") / "thesis.txt", "years of it");
  const ProcessResult result = tool(run({"--scenarios", "2"}));
  EXPECT_EQ(result.status.code, 2);
  EXPECT_TRUE(says(result.errors, "is not empty"));
  EXPECT_EQ(read_if_present(out / "work" / "thesis.txt"), "years of it");
  EXPECT_EQ(entries_of(out).size(), 1);
}

TEST_F(FuzzCommand, OneJobExercisesBothQuickLanesAndFindsNothing) {
  const json summary = json_from(run({"--scenarios", "4000", "--seed", "1", "--stop-at-first"}));
  EXPECT_EQ(summary["verdict"], "pass");
  EXPECT_EQ(summary["findings"], json::array());
  EXPECT_EQ(summary["scenarios"], 4000);
  EXPECT_GT(summary["collections"], 4000);
  EXPECT_EQ(summary["targets"][0]["scenarios"], 2000);
  EXPECT_EQ(summary["targets"][1]["scenarios"], 2000);

  ASSERT_EQ(summary["probes"].size(), probe_table.size());
  const auto silent = std::ranges::count(summary["probes"], json(0));
  // Five probes fire only on real threads or in a soak, and a run this short may miss six more.
  EXPECT_LE(silent, 5 + 6) << summary["probes"];

  const json& coverage = summary["line_coverage"];
  EXPECT_GT(coverage["covered"], coverage["lines"].get<int>() / 2);
  EXPECT_LT(coverage["covered"], coverage["lines"]);
  const json& proper = coverage["collector_proper"];
  EXPECT_LT(proper["lines"], coverage["lines"]);
  EXPECT_GT(proper["covered"], proper["lines"].get<int>() * 9 / 10);
  EXPECT_GT(coverage["files"]["gc/src/collect/tracer.cpp"]["lines"], 0);
}

TEST_F(FuzzCommand, JudgesSafetyAloneOnRequestAndSaysSo) {
  const json summary = json_from(run({"--scenarios", "400", "--seed", "1", "--judge", "safety"}));
  EXPECT_EQ(summary["verdict"], "pass");
  EXPECT_EQ(summary["judged"], "safety");
  EXPECT_EQ(summary["targets"][0]["canary"], "caught");

  const ProcessResult result =
      tool({"run", "--target", "soak", "--judge", "safety", "--list-lanes"});
  EXPECT_EQ(result.status.code, 2);
  EXPECT_TRUE(says(result.errors, "judges the promises"));
}

struct LaneTrial {
  const char* lane;
  const char* scenarios;  // enough for the lane not to be vacuous
};

std::ostream& operator<<(std::ostream& stream, const LaneTrial& trial) {
  return stream << trial.lane;
}

class SlowLane : public FuzzTool, public testing::WithParamInterface<LaneTrial> {};

TEST_P(SlowLane, CatchesItsCanaryAndExercisesItsSubject) {
  const json summary = json_from(
      run({"--target", GetParam().lane, "--scenarios", GetParam().scenarios, "--seed", "1"}));
  EXPECT_EQ(summary["verdict"], "pass") << summary["findings"];
  EXPECT_EQ(summary["targets"][0]["canary"], "caught");
  EXPECT_EQ(summary["targets"][0]["shortfall"], nullptr);
}

INSTANTIATE_TEST_SUITE_P(Each, SlowLane,
                         testing::Values(LaneTrial{"protection", "100"}, LaneTrial{"tsan", "150"},
                                         LaneTrial{"release", "4"}, LaneTrial{"soak", "100"},
                                         LaneTrial{"properties", "501"}));

TEST_F(FuzzCommand, KeepsNoInputWhenUnguided) {
  const ProcessResult result =
      tool(run({"--scenarios", "100", "--target", "lifecycle", "--unguided"}));
  ASSERT_TRUE(result.status.succeeded()) << result.output << result.errors;
  EXPECT_TRUE(fs::is_empty(out / "corpus" / "lifecycle"));
}

TEST_F(FuzzCommand, LeavesAVersionedFolderWithItsCorpusRecordAndPage) {
  const ProcessResult result = tool(run({"--scenarios", "100", "--target", "lifecycle"}));
  ASSERT_TRUE(result.status.succeeded()) << result.output << result.errors;
  EXPECT_TRUE(says(result.output, "PASS: no findings"));
  EXPECT_EQ(json_in(out / "campaign.json")["format_version"], 1);
  EXPECT_EQ(json_in(entries_of(out / "runs").at(0))["state"], "finished");
  EXPECT_FALSE(fs::is_empty(out / "corpus" / "lifecycle"));
  EXPECT_TRUE(exists(out / "report.html"));
  for (const char* const name : {"corpus/midgc", "work", "build", "agenda.json"}) {
    EXPECT_FALSE(exists(out / name)) << name;
  }
}

TEST_F(FuzzCommand, IsVacuousIfALaneGetsNoScenario) {
  const ProcessResult result = tool(run({"--scenarios", "1"}));
  EXPECT_EQ(result.status.code, 3);
  EXPECT_TRUE(says(result.output, "VACUOUS: midgc ran no scenario"));
}

TEST_F(FuzzCommand, StopsWhenTheTimeIsUp) {
  EXPECT_EQ(json_from(run({"--time", "1s"}))["state"], "finished");
}

TEST_F(FuzzCommand, RecordsTheSourceThatWasBuiltAndRefusesALaneFromAnother) {
  const fs::path libexec = created(scratch.path() / "libexec" / "midden");
  write_atomically(libexec / "fuzz-tsan", "");
  write_atomically(libexec / "source.patch", "commit abc\n+a change\n");
  write_atomically(libexec / "all-lanes-source.patch", "commit abc\n");
  const Build stale(scratch.path());
  EXPECT_THROW(stale.require(std::array{Lane::tsan}), std::runtime_error);

  const Source source = stale.record_source(Folder(out));
  EXPECT_EQ(source.commit, "abc");
  EXPECT_EQ(read_if_present(out / source.uncommitted), "+a change\n");

  write_atomically(libexec / "all-lanes-source.patch", "commit abc\n+a change\n");
  EXPECT_NO_THROW(stale.require(std::array{Lane::tsan}));
}

}  // namespace
}  // namespace midden::fuzz
