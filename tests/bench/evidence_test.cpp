// The two forms of evidence, ci/acceptance as their reader, and the evidence that is committed.

#include "bench/driver/evidence.h"

#include <set>

#include "tests/bench/support.h"
#include "tests/support/git.h"

namespace midden::bench::tests {
namespace {

namespace fs = std::filesystem;

fs::path in_source(const fs::path& path) { return MIDDEN_SOURCE_DIR / path; }

// The gate of release 9fbdb24 wrote this file. It has been cut down to a few checks, metrics and
// runs of one row.
Json version_1() { return read_json(in_source("tests/bench/fixtures/evidence-version-1.json")); }

Json compacted(const Json& raw) { return parse_json(print_compact_evidence(raw), "compact"); }

TEST(Evidence, TheCompactFormKeepsAllThatWasJudged) {
  const Json raw = version_1();
  Json expected = raw;
  expected["format_version"] = 2;
  expected.erase("runs");
  for (Json& change : expected["phases"][0]["changes"]) {
    for (const char* key : {"candidate_median", "baseline_median", "ratio"}) change.erase(key);
  }
  EXPECT_EQ(compacted(raw), expected);
  EXPECT_TRUE(says(print_compact_evidence(raw), "\n    " + raw["checks"][0].dump() + ",\n"));
}

TEST(Evidence, TheTreeHoldsOneCompactFileForEachObjectiveInUnderOneMiB) {
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(in_source("ci/objectives"))) {
    if (entry.path().extension() == ".json") bytes += entry.file_size();
  }
  EXPECT_LT(bytes, 1U << 20U);

  std::set<std::string> objectives;
  for (const fs::path& file : fs::directory_iterator(in_source("ci/objectives/evidence"))) {
    if (file.extension() != ".json") continue;
    const std::string stem = file.stem();
    const std::string objective = stem.substr(0, stem.rfind('-')) + ".json";
    EXPECT_TRUE(objectives.insert(objective).second) << "keep only the newest for " << objective;
    const Json evidence = read_json(file);
    EXPECT_EQ(evidence.at("format_version"), 2) << file;
    EXPECT_EQ(evidence.at("objective"), read_json(in_source("ci/objectives") / objective)) << file;
  }
  EXPECT_FALSE(objectives.empty());
}

// A repository with ci/acceptance, its objective and a one-file collector, tagged "measured".
class Acceptance : public testing::Test {
 protected:
  Acceptance() {
    create_directories(root / "ci/objectives");
    create_directories(root / "gc/src");
    for (const char* file :
         {"ci/acceptance", "ci/common.sh", "ci/objectives/short-shared-pauses-4.json"}) {
      copy_file(in_source(file), root / file);
    }
    fs::create_symlink("/bin/true", root / "ci/setup");
    write_text(root / "gc/src/collector", "as measured");
    for (const Names& arguments : std::vector<Names>{
             {"init"}, {"add", "gc"}, {"commit", "-m", "Measured"}, {"tag", "measured"}}) {
      output_of(test::git_in(root, arguments), "git failed");
    }
  }

  Answer accept(Json evidence) const {
    evidence["commit"] = "measured";
    write_json(root / "evidence.json", evidence);
    return bench({"objective", "--evidence", "evidence.json", "--out", "out"}, root, {},
                 root / "ci/acceptance");
  }

  ScratchFolder scratch;
  fs::path root = scratch.path();
};

TEST_F(Acceptance, ReadsBothVersionsAlike) {
  const Answer old = accept(version_1());
  EXPECT_TRUE(says(old.output, "PASS     objective               3 of 3 checks; copy_rewrite_ms"));
  EXPECT_EQ(accept(compacted(version_1())).output, old.output);
}

TEST_F(Acceptance, IsVacuousWithEvidenceOfAnotherCollector) {
  write_text(root / "gc/src/collector", "changed");
  EXPECT_TRUE(says(accept(compacted(version_1())).output, "is of another collector"));
}

TEST_F(Acceptance, RefusesAnUnknownVersionOrAnotherObjective) {
  Json evidence = version_1();
  evidence["format_version"] = 3;
  expect_refusal(accept(evidence), "format_version 3; expected 1 or 2");
  evidence = version_1();
  evidence["objective"]["pairs"] = 3;
  expect_refusal(accept(evidence), "is not evidence for");
}

}  // namespace
}  // namespace midden::bench::tests
