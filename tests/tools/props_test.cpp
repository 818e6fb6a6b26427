// Tests of the midden-props command: its rounds, its reports, and how it handles a worker that
// dies.

#include <nlohmann/json.hpp>

#include "tests/tools/shell_test.h"

namespace midden::test {
namespace {

using Props = ShellTest;

TEST_F(Props, PassesOnASeedThatOnceLeftASubjectRare) {
  EXPECT_TRUE(exits_with(shell("midden-props --gtest_filter=*PublicApi* --seed 10"), 0));
}

TEST_F(Props, GoesOnWithTheNextSeedUntilItsTimeIsUp) {
  // A script stands in for the worker. It logs its flags, and fails in the third round.
  const ProcessResult result = shell(R"sh(
    mkdir -p bin libexec/midden && cp "$(command -v midden-props)" bin
    cat >libexec/midden/props-worker <<'END'
#!/bin/sh
echo "$@" >>log
case $* in *--seed=9*) verdict=fail ;; *) verdict=pass ;; esac
figures='"explanation": "", "cases": 5, "subjects": {"s": 2}, "scenario": ""'
printf '\036{"event": %s}\n' '"ready"' '"begin", "test": "Property.P"' \
  "\"end\", \"verdict\": \"$verdict\", $figures"
END
    chmod +x libexec/midden/props-worker
    bin/midden-props --time 1h --seed 7 --json)sh");
  EXPECT_TRUE(exits_with(result, 1));
  EXPECT_EQ(nlohmann::json::parse(result.output), R"({"verdict": "fail", "seed": 7, "rounds": 3,
      "properties": [{"name": "P", "verdict": "fail", "cases": 15, "subjects": {"s": 6}}]})"_json);
  const std::string log = read_file(path("log"));
  EXPECT_GT(log.find("--time-ms"), log.find("--seed=8")) << "the first round must be whole";
}

TEST_F(Props, EndsWhenItsTimeIsUpAndRecordsItsSeed) {
  EXPECT_TRUE(exits_with(shell("midden-props --gtest_filter=*RoundTrips --time 1s --seed 77 "
                               "--junit own.xml --gtest_output=xml:gtest.xml"),
                         0));
  EXPECT_TRUE(says(read_file(path("own.xml")), R"(<property name="seed" value="77"/>)"));
  EXPECT_TRUE(says(read_file(path("own.xml")), R"(tests="1" failures="0" errors="0")"));
  EXPECT_TRUE(says(read_file(path("gtest.xml")), R"(<property name="seed")"));
  EXPECT_TRUE(refuses(shell("midden-props --time soon"), "expected a duration"));
}

TEST_F(Props, ReportsACrashWhateverTheSanitisersWereTold) {
  const ProcessResult result = shell(
      "ASAN_OPTIONS=exitcode=0 MIDDEN_SABOTAGE=stale-read "
      "midden-props --gtest_filter=*AnySequence* --json --junit junit.xml");
  EXPECT_TRUE(exits_with(result, 1));
  EXPECT_EQ(nlohmann::json::parse(result.output)["properties"][0]["verdict"], "fail");
  EXPECT_TRUE(says(read_file(path("junit.xml")), "AddressSanitizer"));
  EXPECT_TRUE(says(result.errors, "replay: midden-props --gtest_filter='Property.AnySequence"));
}

TEST_F(Props, IsVacuousIfNoPropertyRuns) {
  EXPECT_TRUE(exits_with(shell("midden-props --gtest_filter=None --time 1h --junit junit.xml"), 3));
  EXPECT_TRUE(says(read_file(path("junit.xml")), R"(errors="1")"));
  EXPECT_TRUE(exits_with(shell("midden-props --gtest_list_tests | grep Pins"), 0));
}

TEST_F(Props, HasNoVerdictIfItsWorkerIsSignalled) {
  for (const std::string signal : {"KILL", "SEGV"}) {
    EXPECT_TRUE(refuses(shell("rm -f out; mkfifo out; midden-props --long >out & exec <out; read\n"
                              "kill -" +
                              signal + " $(cat /proc/$!/task/$!/children); wait $!"),
                        "stopped from outside"));
  }
}

}  // namespace
}  // namespace midden::test
