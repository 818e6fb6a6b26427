#include "tests/bench/stand_in.h"

namespace midden::bench::tests {
namespace {

class Compare : public StandIn {
 protected:
  Answer compare(Names arguments, const Names& environment = {}) const {
    arguments.insert(arguments.begin(),
                     {"compare", "--metrics", "pause_ms,majors", "--pairs", "4"});
    return bench_here(arguments, environment);
  }
};

TEST_F(Compare, PricesUncommittedChangesAndNamesThePhase) {
  commit_worker({});
  write_worker({.pause_ms = "10"});
  const Answer answer = compare({"HEAD", "--json"});
  EXPECT_EQ(answer.status, passed);
  EXPECT_EQ(answer.check("keep", "pause_ms")["ratio"]["value"], 0.25);
  EXPECT_EQ(answer.check("keep", "pause_ms")["change"], "lower");
  EXPECT_EQ(answer.check("keep", "majors")["change"], "none");
  EXPECT_EQ(answer.json()["phases"][0]["responsible"], "copy_ms");

  write_worker({.majors = "3"});
  const std::string text = compare({"HEAD"}).output;
  EXPECT_TRUE(says(text, "1.500  higher"));
  EXPECT_FALSE(says(text, "PASS"));
}

TEST_F(Compare, BlamesARowForACrashButNotForASignalFromOutside) {
  commit_worker({});
  write_worker({.prelude = "kill -KILL $$"});
  expect_refusal(compare({"HEAD"}), "stopped from outside by SIGKILL");
  write_worker({.prelude = "kill -SEGV $$"});
  EXPECT_EQ(compare({"HEAD"}).status, failed);
}

TEST_F(Compare, WarmsUpAndThenAlternates) {
  commit_worker({.name = "old", .pause_ms = "$((runs == 0 ? 4000 : 40))"});
  write_worker({.name = "new"});
  const Answer answer = compare({"HEAD", "--rows", "keep", "--json"});
  EXPECT_EQ(answer.check("keep", "pause_ms")["ratio"]["value"], 1);
  std::ifstream order(log);
  EXPECT_EQ(Names(std::istream_iterator<std::string>(order), {}),
            Names({"old", "new", "new", "old", "old", "new", "new", "old", "old", "new"}));
}

TEST_F(Compare, ACommitOnAMachineThatSlowsDownDoesNotDifferFromItself) {
  commit_worker({.pause_ms = "$((40 + 5 * runs))"});
  const Json report = compare({"HEAD", "--json"}).json();
  ASSERT_EQ(report["checks"].size(), 4U);
  for (const Json& check : report["checks"]) EXPECT_EQ(check["change"], "none") << check;
  EXPECT_EQ(report["phases"][0]["responsible"], nullptr);
  EXPECT_DOUBLE_EQ(report["confidence_of_each"], 0.975);
}

TEST_F(Compare, SweepsASettingAgainstItsFirstValue) {
  write_worker({.pause_ms = "${3#nursery=}"});
  const Json checks = compare({"--sweep", "nursery=16,4,32", "--json"}).json()["checks"];
  EXPECT_EQ(checks[0]["baseline"], "working tree nursery=16");
  EXPECT_EQ(checks[0]["ratio"]["value"], 0.25);
  EXPECT_EQ(checks[2]["candidate"], "working tree nursery=32");
  EXPECT_EQ(checks[2]["ratio"]["value"], 2);
}

TEST_F(Compare, IsVacuousIfAMetricThatWasAskedForIsUnmeasured) {
  commit_worker({.probes = ""});
  write_worker({});
  const Answer answer = compare({"HEAD", "--json", "--metrics", "probe.in_place"});
  EXPECT_EQ(answer.status, vacuous);
  EXPECT_EQ(answer.check("", "probe.in_place")["detail"], "unmeasured on every row");
}

TEST_F(Compare, HidesInstrumentsFromTheWorker) {
  commit_worker({.majors = "${MIDDEN_ZEAL:-2}${OTHER:-}"});
  const Answer answer = compare({"HEAD", "--json"}, {"MIDDEN_ZEAL=9", "OTHER=5"});
  EXPECT_EQ(answer.check("keep", "majors")["candidate_median"], 25);
}

TEST_F(Compare, FailsOnAChangedChecksumOrACrash) {
  commit_worker({});
  write_worker({.checksum = "bad"});
  const Answer changed = compare({"HEAD"});
  EXPECT_EQ(changed.status, failed);
  EXPECT_TRUE(says(changed.output, "working tree gave bad"));

  write_worker({.prelude = "echo lost an object >&2; exit 1"});
  const Answer crashed = compare({"HEAD", "--json"});
  EXPECT_EQ(crashed.status, failed);
  EXPECT_EQ(crashed.check("keep", "run")["detail"], "working tree: lost an object");
}

TEST_F(Compare, RefusesWhatItCannotCompare) {
  commit_worker({.protocol = 2});
  write_worker({});
  expect_refusal(compare({"HEAD"}), "protocol: expected 1, found 2");
  expect_refusal(compare({"nowhere"}), "no commit is called 'nowhere'");
  expect_refusal(compare({}), "needs a revision");
  expect_refusal(compare({"--sweep", "nursery"}), "expected NAME=A,B,C");
}

}  // namespace
}  // namespace midden::bench::tests
