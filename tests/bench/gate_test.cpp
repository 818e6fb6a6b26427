#include "bench/driver/evidence.h"
#include "tests/bench/stand_in.h"

namespace midden::bench::tests {
namespace {

class Gate : public StandIn {
 protected:
  // The parent reports no probes, like a commit from before the probe was added.
  Gate() : objective(sample_objective(commit_worker({.name = "parent", .probes = ""}))) {}

  void commit_objective(const Script& change = {.pause_ms = "8"}) const {
    write_json(root / "goal.json", objective);
    commit_all();
    commit_worker(change);
  }

  void ask_for(const char* check) { objective["checks"][0] = Json::parse(check); }

  Answer gate(Names flags = {"--json"}) const {
    flags.insert(flags.begin(), {"gate", "goal.json"});
    return bench_here(flags);
  }

  bool wrote_evidence() const { return std::filesystem::exists(root / "evidence"); }

  Json objective;
};

TEST_F(Gate, PassesAndWritesBothFormsOfEvidenceWithNoPath) {
  commit_objective({.pause_ms = "$((7 + runs % 2))"});
  const Answer answer = gate();
  ASSERT_EQ(answer.status, passed) << answer.output << answer.errors;
  EXPECT_EQ(answer.json()["checks"].size(), 4U);
  EXPECT_EQ(answer.json()["phases"][0]["responsible"], "copy_ms");

  const std::filesystem::path raw_file = answer.json()["raw_evidence"].get<std::string>();
  EXPECT_EQ(raw_file.parent_path(), scratch.path() / "cache");
  Json evidence = read_json(raw_file);
  EXPECT_EQ(evidence["format_version"], 1);
  EXPECT_EQ(evidence["verdict"], "pass");
  EXPECT_EQ(evidence["commit"], git({"rev-parse", "HEAD"}));
  EXPECT_EQ(evidence["objective"], objective);
  EXPECT_EQ(evidence["date"].get<std::string>().size(), std::string("2030-01-31T22:15:00Z").size());
  EXPECT_EQ(evidence["runs"][0]["values"]["pause_ms"], Json({40, 40, 40}));
  EXPECT_EQ(evidence["runs"][1]["values"]["pause_ms"], Json({8, 7, 8}));
  EXPECT_FALSE(says(evidence.dump(), scratch.path().filename().string()));

  EXPECT_EQ(read_file(root / answer.json()["evidence"].get<std::string>()),
            print_compact_evidence(evidence));

  // Uncommitted evidence does not make the tree unclean.
  EXPECT_TRUE(says(gate({}).output, "evidence: evidence/goal-"));
}

TEST_F(Gate, WritesRawEvidenceWhereItIsToldAndRefusesABadFolderBeforeAnyRun) {
  commit_objective();
  expect_refusal(gate({"--raw", root / "goal.json" / "raw"}), "goal.json/raw");
  EXPECT_FALSE(exists(log));

  const std::filesystem::path folder = scratch.path() / "artefacts";
  EXPECT_TRUE(says(gate({"--raw", folder}).output, "raw evidence: " + folder.string() + "/goal-"));
  EXPECT_FALSE(std::filesystem::is_empty(folder));
}

TEST_F(Gate, BuildsAParentThatKeepsItsWorkerInAnotherFolder) {
  commit_objective();
  std::filesystem::create_directory(root / "moved");
  git({"mv", "worker", "moved/worker"});
  std::string project = read_file(root / "CMakeLists.txt");
  write_text(root / "CMakeLists.txt", project.insert(project.find("worker"), "moved/"));
  EXPECT_EQ(gate().status, passed);
}

TEST_F(Gate, FailsAMissedThresholdAndRecordsIt) {
  commit_objective({.pause_ms = "11"});
  const Answer answer = gate({});
  EXPECT_EQ(answer.status, failed);
  EXPECT_TRUE(says(answer.output, "FAIL  keep  pause_ms  ratio at_most 0.25: 0.275"));
  EXPECT_TRUE(wrote_evidence());
}

TEST_F(Gate, AllowsNoiseInTimesButNotInCounters) {
  objective["non_regression"][0]["noise"] = 0.1;
  commit_objective({.pause_ms = "43", .majors = "2.1"});
  const Answer answer = gate();
  EXPECT_EQ(answer.check("churn", "pause_ms")["verdict"], "pass");
  EXPECT_EQ(answer.check("churn", "majors")["verdict"], "fail");

  write_worker({.pause_ms = "45"});
  EXPECT_EQ(gate().check("churn", "pause_ms")["verdict"], "fail");
}

TEST_F(Gate, IsVacuousWhenTooNoisyToTell) {
  commit_objective({.pause_ms = "$((runs % 2 ? 4 : 16))"});
  const Answer answer = gate();
  EXPECT_EQ(answer.status, vacuous);
  EXPECT_TRUE(says(answer.check("keep", "pause_ms")["detail"], "too noisy to tell"));
}

TEST_F(Gate, IsVacuousWhenAProbeMissesOneRun) {
  commit_objective({.pause_ms = "8", .probes = R"("in_place": $((runs != 2)))"});
  const Answer answer = gate();
  EXPECT_EQ(answer.status, vacuous);
  EXPECT_EQ(answer.check("keep", "probe.in_place")["verdict"], "vacuous");
}

TEST_F(Gate, IsVacuousWhenARowsSubjectDidNotHappen) {
  commit_objective({.pause_ms = "8", .unmet = R"("a minor ran")"});
  const Answer answer = gate();
  EXPECT_EQ(answer.status, vacuous);
  EXPECT_TRUE(says(answer.check("keep", "subject")["detail"], "did not happen that a minor ran"));
}

TEST_F(Gate, IsVacuousWhenAMetricIsUnmeasuredOnASideThatMatters) {
  ask_for(R"({"rows": ["churn"], "metrics": ["probe.in_place", "absent"],
              "measure": "difference", "at_most": 9})");
  commit_objective();
  const Answer answer = gate();
  EXPECT_EQ(answer.status, vacuous);
  EXPECT_TRUE(says(answer.check("churn", "absent")["detail"], "unmeasured in working tree"));
  EXPECT_TRUE(says(answer.check("churn", "probe.in_place")["detail"],
                   "unmeasured in " + objective["parent"].get<std::string>().substr(0, 10)));
  EXPECT_EQ(answer.check("keep", "probe.in_place")["verdict"], "pass");
}

TEST_F(Gate, BoundsACounterInItsWorstRun) {
  ask_for(R"({"rows": ["keep"], "metrics": ["majors"], "measure": "value", "at_most": 3})");
  commit_objective({.majors = "$((runs == 2 ? 4 : 0))"});
  const Json check = gate().check("keep", "majors");
  EXPECT_EQ(check["verdict"], "fail");
  EXPECT_EQ(check["measured"]["value"], 4);
}

TEST_F(Gate, ComparesWithAVariantOfTheWorkingTree) {
  ask_for(R"({"rows": ["keep"], "metrics": ["pause_ms"], "measure": "difference", "below": 0,
              "settings": {"speed": 20}, "against": {"settings": {"speed": 26}}})");
  commit_objective({.pause_ms = "$speed", .prelude = R"(speed=8; eval "$3")"});
  const Answer answer = gate();
  EXPECT_EQ(answer.status, passed);
  EXPECT_EQ(answer.check("keep", "pause_ms")["measured"]["value"], -6);
}

TEST_F(Gate, JudgesNothingOnAChangedChecksumOrAFault) {
  commit_objective({.checksum = "bad", .pause_ms = "8"});
  const Answer changed = gate();
  EXPECT_EQ(changed.status, failed);
  EXPECT_EQ(changed.check("keep", "checksum")["verdict"], "fail");
  EXPECT_EQ(changed.check("keep", "pause_ms"), nullptr);

  commit_worker({.pause_ms = "8", .faults = R"("bytes were lost")"});
  EXPECT_EQ(gate().check("keep", "fault")["verdict"], "fail");
  EXPECT_FALSE(wrote_evidence());
}

TEST_F(Gate, WritesNoEvidenceOfAPartialRunOrAnUncleanTree) {
  commit_objective();
  EXPECT_EQ(gate({"--rows", "keep"}).status, vacuous);
  EXPECT_EQ(gate({"--pairs", "4"}).status, vacuous);
  std::ofstream(root / "untracked.h") << "//\n";
  EXPECT_EQ(gate().status, passed);
  EXPECT_FALSE(wrote_evidence());
}

TEST_F(Gate, RefusesAnObjectiveThatIsNotAsFirstCommitted) {
  write_json(root / "goal.json", objective);
  expect_refusal(gate(), "it is not committed");

  commit_all();
  const Json original = objective;
  objective["checks"][0]["at_most"] = 2;
  write_json(root / "goal.json", objective);
  expect_refusal(gate(), "it was edited since commit");

  commit_all();
  expect_refusal(gate(), "it was edited by commit");

  write_json(root / "goal.json", original);
  commit_all();
  expect_refusal(gate(), "it was edited by commit");
}

TEST_F(Gate, RefusesAnObjectiveThatWasRenamedToHideAnEdit) {
  write_json(root / "first.json", objective);
  commit_all();
  std::filesystem::remove(root / "first.json");
  objective["checks"][0]["at_most"] = 2;
  commit_objective();
  expect_refusal(gate(), "first.json was deleted or renamed since the parent");

  write_json(root / "first.json", objective);
  EXPECT_EQ(gate().status, passed);
}

TEST_F(Gate, RefusesAShallowClone) {
  commit_objective();
  const std::filesystem::path clone = scratch.path() / "clone";
  git({"clone", "--quiet", "--depth=1", "file://" + root.string(), clone});
  expect_refusal(bench({"gate", "goal.json"}, clone), "git fetch --unshallow");
}

TEST_F(Gate, HoldsAVariantToTheParentsChecksum) {
  objective["non_regression"] = objective["probes"] = Json::array();
  ask_for(R"({"rows": ["keep"], "metrics": ["pause_ms"], "measure": "ratio", "at_most": 1,
              "against": {"settings": {"speed": 26}}})");
  commit_objective({.checksum = "bad"});
  EXPECT_EQ(gate().check("keep", "checksum")["verdict"], "fail");
}

TEST_F(Gate, RefusesToCallALossOfThroughputNoRegression) {
  objective["non_regression"][0]["metrics"] = {"throughput"};
  commit_objective();
  expect_refusal(gate(), "less throughput is no better");
}

TEST_F(Gate, RefusesARowThatEitherSideLacks) {
  objective["checks"][0]["rows"] = {"fresh"};
  commit_objective();
  expect_refusal(gate(), "the row 'fresh' is missing from working tree");
  write_worker({.rows = {"keep", "churn", "fresh"}});
  expect_refusal(gate(), "the row 'fresh' is missing from " +
                             objective["parent"].get<std::string>().substr(0, 10));
}

TEST_F(Gate, RefusesAParentThatIsNoAncestor) {
  objective["parent"] = git({"commit-tree", "HEAD^{tree}", "-m", "Elsewhere"});
  commit_objective();
  expect_refusal(gate(), "HEAD does not descend from the parent");
}

}  // namespace
}  // namespace midden::bench::tests
