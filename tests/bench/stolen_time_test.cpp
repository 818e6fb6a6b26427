// Runs from which a hypervisor stole time. The stand-in worker also writes the file that stands in
// for /proc/stat.

#include "bench/commands/commands.h"
#include "tests/bench/stand_in.h"

namespace midden::bench::tests {
namespace {

class StolenTime : public StandIn {
 protected:
  StolenTime() : objective(sample_objective(commit_worker({.name = "parent"}))) {
    objective["max_stolen_ms"] = 20;
    objective["non_regression"] = Json::array();
    std::ofstream(statistics) << "cpu 1 2 3 4 5 6 7 0 9 9\n";
  }

  // `ticks` is a shell expression for the steal time that each run of the working tree adds, in
  // hundredths of a second.
  Report gate_with_theft(const std::string& ticks, Script change) const {
    change.prelude +=
        fmt::format("\necho cpu 1 2 3 4 5 6 7 $(($(cut -d' ' -f9 '{0}') + ({1}))) 9 9 > '{0}'",
                    statistics.string(), ticks);
    write_json(root / "goal.json", objective);
    commit_worker(change);
    GateRequest request;
    request.objective = root / "goal.json";
    request.cache = scratch.path() / "cache";
    request.statistics = statistics;
    return gate(request);
  }

  Json objective;
  std::filesystem::path statistics = scratch.path() / "stat";
};

constexpr const char* second_run_is_slow = "$((runs == 2 ? 38 : 8))";

TEST_F(StolenTime, ARunThatLostTooMuchIsMadeAgainAndKeptInTheEvidence) {
  const Report report = gate_with_theft("runs == 2 ? 3 : 2", {.pause_ms = second_run_is_slow});
  EXPECT_EQ(report.verdict(), Verdict::pass);
  EXPECT_TRUE(says(report.text, "keep, working tree: 1 run made again"));

  Json evidence = read_json(report.json["raw_evidence"].get<std::string>());
  EXPECT_EQ(evidence["set_aside"],
            Json::parse(R"([{"row": "keep", "side": "working tree", "runs": 1}])"));
  EXPECT_EQ(read_json(root / report.json["evidence"].get<std::string>())["set_aside"],
            evidence["set_aside"]);
  EXPECT_FALSE(evidence["runs"][0].contains("set_aside"));
  EXPECT_EQ(evidence["runs"][1]["values"]["pause_ms"], Json({8, 8, 8}));
  EXPECT_EQ(evidence["runs"][1]["set_aside"]["pause_ms"], Json({38}));
}

TEST_F(StolenTime, ASlowRunThatLostNothingCounts) {
  const Report report = gate_with_theft("0", {.pause_ms = second_run_is_slow});
  EXPECT_EQ(report.verdict(), Verdict::vacuous);
  EXPECT_FALSE(report.json.contains("set_aside"));
}

TEST_F(StolenTime, EveryRunCountsUnlessTheObjectiveSetsALimit) {
  objective.erase("max_stolen_ms");
  const Report report = gate_with_theft("100", {.pause_ms = second_run_is_slow});
  EXPECT_EQ(report.verdict(), Verdict::vacuous);
  EXPECT_FALSE(report.json.contains("set_aside"));
}

TEST_F(StolenTime, TheFourthTryCountsWhateverItLost) {
  const Report report = gate_with_theft("100", {.pause_ms = "8"});
  EXPECT_EQ(report.verdict(), Verdict::pass);
  EXPECT_EQ(report.json["set_aside"][0]["runs"], 3 * objective["pairs"].get<int>());
}

TEST_F(StolenTime, ARunThatIsSetAsideStillFailsByItsChecksumAndItsFaults) {
  const Report report = gate_with_theft(
      "runs == 2 ? 3 : 0", {.checksum = "$([ $runs = 2 ] && echo bad || echo c0ffee)",
                            .pause_ms = "8",
                            .faults = "$fault",
                            .prelude = R"([ $runs = 2 ] && fault='"bytes were lost"')"});
  EXPECT_EQ(report.json["set_aside"][0]["runs"], 1);
  EXPECT_TRUE(says(print_checks(report.checks), "working tree gave bad"));
  EXPECT_TRUE(says(print_checks(report.checks), "bytes were lost"));
}

TEST_F(StolenTime, CompareSetsRunsAsideToo) {
  write_worker({.prelude = fmt::format("echo cpu 1 2 3 4 5 6 7 $((runs >= 2 ? 3 : 0)) > '{}'",
                                       statistics.string())});
  CompareRequest request;
  request.revision = "HEAD";
  request.rows = {"keep"};
  request.metrics = {"pause_ms"};
  request.pairs = 3;
  request.steal_limit = {20, statistics};
  request.cache = scratch.path() / "cache";

  const std::filesystem::path folder_before = std::filesystem::current_path();
  std::filesystem::current_path(root);
  Report report = compare(request);
  std::filesystem::current_path(folder_before);
  EXPECT_EQ(report.json["set_aside"],
            Json::parse(R"([{"row": "keep", "side": "working tree", "runs": 1}])"));
}

TEST_F(StolenTime, IsReadFromThisKernelByCompare) {
  write_worker({.pause_ms = "8"});
  const Answer answer = bench_here({"compare", "HEAD", "--metrics", "pause_ms", "--pairs", "3",
                                    "--max-stolen-ms", "60000", "--json"});
  ASSERT_EQ(answer.status, passed) << answer.errors;
  EXPECT_EQ(answer.check("keep", "pause_ms")["change"], "lower");
  expect_refusal(bench_here({"compare", "HEAD", "--max-stolen-ms", "-1"}), "--max-stolen-ms");
}

TEST_F(StolenTime, IsNotTakenForNoneWhenTheKernelDoesNotSay) {
  std::ofstream(statistics) << "cpu 1 2 3 4\n";
  EXPECT_THROW(stolen_time(statistics), std::runtime_error);
}

}  // namespace
}  // namespace midden::bench::tests
