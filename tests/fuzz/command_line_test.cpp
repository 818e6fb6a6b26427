// midden-fuzz as a user runs it, on the real collector.

#include <gtest/gtest.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "fuzz/campaign/folder.h"
#include "midden/probes.h"
#include "repro/launch/process.h"
#include "tests/fuzz/scratch_folder.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using nlohmann::json;
using Arguments = std::vector<std::string>;

constexpr auto patience = 9min;

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool any_process_mentions(const fs::path& folder) {
  return std::ranges::any_of(fs::directory_iterator("/proc"), [&](const fs::path& process) {
    return mentions(read_if_present(process / "cmdline").value_or(""), folder.string());
  });
}

class FuzzCommand : public testing::Test {
 protected:
  repro::Command command(Arguments flags) const {
    flags.insert(flags.begin(), {"run", "--stop-at-first", "--out", out.string()});
    return {.program = MIDDEN_FUZZ_TOOL, .arguments = flags};
  }

  repro::ProcessResult run(const Arguments& flags) const {
    return repro::run_process(command(flags), patience);
  }

  ScratchFolder scratch;
  fs::path out = scratch.path() / "out";
};

TEST_F(FuzzCommand, HelpGivesExamples) {
  const repro::ProcessResult result = run({"--help"});
  EXPECT_TRUE(result.status.succeeded());
  EXPECT_TRUE(mentions(result.output, "midden-fuzz run --time 8h")) << result.output;
}

TEST_F(FuzzCommand, NamesABadFlagAndCreatesNothing) {
  for (const Arguments& flags : std::vector<Arguments>{{"--time", "soon"},
                                                       {"--time", "0"},
                                                       {"--jobs", "0"},
                                                       {"--jobs", "-1"},
                                                       {"--scenarios", "-1"},
                                                       {"--seed", "x"},
                                                       {"--target", "all"},
                                                       {"--fast"}}) {
    const repro::ProcessResult result = run(flags);
    EXPECT_EQ(result.status.code, 2) << flags[0];
    EXPECT_TRUE(mentions(result.errors, flags[0])) << result.errors;
    EXPECT_FALSE(exists(out));
  }
}

TEST_F(FuzzCommand, LeavesAFolderThatIsInUseAlone) {
  create_directories(out / "work");
  write_atomically(out / "work" / "thesis.txt", "years of it");
  const repro::ProcessResult result = run({"--scenarios", "2"});
  EXPECT_EQ(result.status.code, 2);
  EXPECT_TRUE(mentions(result.errors, "is not empty")) << result.errors;
  EXPECT_EQ(read_if_present(out / "work" / "thesis.txt"), "years of it");
  EXPECT_FALSE(exists(out / "campaign.json"));
}

TEST_F(FuzzCommand, OneJobExercisesBothTargetsAndFindsNothing) {
  const repro::ProcessResult result =
      run({"--scenarios", "4000", "--jobs", "1", "--seed", "1", "--json"});
  ASSERT_TRUE(result.status.succeeded()) << result.output << result.errors;
  const json summary = json::parse(result.output);
  EXPECT_EQ(summary["verdict"], "pass");
  EXPECT_EQ(summary["findings"], json::array());
  EXPECT_EQ(summary["scenarios"], 4000);
  EXPECT_GT(summary["collections"], 4000);
  EXPECT_EQ(summary["targets"][0]["scenarios"], 2000);
  EXPECT_EQ(summary["targets"][1]["scenarios"], 2000);

  ASSERT_EQ(summary["probes"].size(), probe_table.size());
  const auto silent = std::ranges::count(summary["probes"], json(0));
  EXPECT_LE(silent, 4) << summary["probes"];
}

TEST_F(FuzzCommand, LeavesAVersionedFolderWithItsCorpusAndRecord) {
  const repro::ProcessResult result = run({"--scenarios", "100", "--target", "lifecycle"});
  ASSERT_TRUE(result.status.succeeded()) << result.output << result.errors;
  EXPECT_TRUE(mentions(result.output, "PASS: no findings"));

  const auto json_in = [](const fs::path& path) {
    return json::parse(read_if_present(path).value_or(""));
  };
  EXPECT_EQ(json_in(out / "campaign.json")["format_version"], 1);
  EXPECT_EQ(json_in(*fs::directory_iterator(out / "runs"))["state"], "finished");
  EXPECT_FALSE(fs::is_empty(out / "corpus" / "lifecycle"));
  EXPECT_FALSE(exists(out / "corpus" / "midgc"));
  EXPECT_FALSE(exists(out / "work"));
}

TEST_F(FuzzCommand, IsVacuousIfATargetGetsNoScenario) {
  const repro::ProcessResult result = run({"--scenarios", "1"});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_TRUE(mentions(result.output, "VACUOUS: midgc ran no scenario")) << result.output;
}

TEST_F(FuzzCommand, StopsWhenTheTimeIsUp) {
  const repro::ProcessResult result = run({"--time", "1s", "--jobs", "1", "--json"});
  ASSERT_FALSE(result.timed_out);
  EXPECT_EQ(json::parse(result.output)["state"], "finished");
}

TEST_F(FuzzCommand, CtrlCGivesASummaryAndLeavesNoWorker) {
  repro::Process tool(command({"--time", "8h", "--jobs", "2", "--json"}));
  const fs::path corpus = out / "corpus" / "midgc";
  while (!exists(corpus) || fs::is_empty(corpus)) {
    ASSERT_FALSE(tool.wait_for(10ms)) << tool.take_errors();
  }
  ASSERT_TRUE(any_process_mentions(corpus));

  tool.send(SIGINT);
  ASSERT_TRUE(tool.wait_for(patience));
  const json summary = json::parse(tool.take_output());
  EXPECT_EQ(summary["state"], "interrupted");
  EXPECT_GT(summary["scenarios"], 0);
  EXPECT_FALSE(any_process_mentions(out));
}

}  // namespace
}  // namespace midden::fuzz
