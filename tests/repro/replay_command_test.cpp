#include <nlohmann/json.hpp>

#include "repro/scenario/limits.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

using fake::Mishap;
using ReplayCommand = ToolTest;

constexpr std::string_view old_to_young = R"(require slot_remembered
alloc r0 pair
major
alloc r1 leaf
store r0 1 r1
drop r1
minor
load r2 r0 1
)";

constexpr std::string_view three_threads = R"(schedule seed=11 change-period=3
thread
  alloc global0 array 8
  list r0 300 pair
  store global0 0 r0
  minor
  major
thread
  tree r0 200
  store global0 1 r0
  enter-native
  leave-native
  compact
thread
  garbage 600 record
  load r1 global0 0
  detach
  minor
)";

nlohmann::json json_in(const ToolResult& result) { return nlohmann::json::parse(result.out); }

TEST_F(ReplayCommand, PassesInEveryFlavour) {
  write_scenario("case.scn", old_to_young);
  for (const ToolResult& result :
       {repro({"replay", "case.scn"}), repro({"replay", "case.scn", "--real-threads"}),
        repro({"replay", "case.scn", "--release"})}) {
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(result.out.starts_with("PASS case.scn  (7 steps, 1 minor, 1 major, "))
        << result.out;
    EXPECT_EQ(result.err, "");
  }
}

TEST_F(ReplayCommand, FailsWithThePlaceTheEvidenceAndTheCommand) {
  write_scenario("it's.scn", "minor\n\n" + step_for(Mishap::lost_object));
  const ToolResult result = fake_repro({"replay", "it's.scn", "--release"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out,
            "FAIL lost-object  (it's.scn:4, major #2)\n"
            "  it is gone\n"
            "  broke the safety tier's promise of integrity: nothing reachable is lost or changed\n"
            "  replay: midden-repro replay 'it'\\''s.scn' --release\n");
}

TEST_F(ReplayCommand, ShowsACrashBrieflyAndItsWholeLogOnRequest) {
  write_scenario("case.scn", "minor\n" + step_for(Mishap::use_after_free));
  const ToolResult result = fake_repro({"replay", "case.scn", "--log"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(says(result.out, "FAIL heap-use-after-free  (case.scn:3, major #2)\n"));
  EXPECT_TRUE(says(result.out, "fake::read_freed  gc/src/mishaps.cpp:"));
  EXPECT_TRUE(says(result.err, "Shadow bytes around"));
}

TEST_F(ReplayCommand, IsVacuousIfARequirementIsUnmet) {
  write_scenario("case.scn", "require minor weak_cleared\nalloc r0 leaf\nminor\n");
  const ToolResult result = repro({"replay", "case.scn"});
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.out,
            "VACUOUS case.scn\n"
            "  require weak_cleared was not met: it never happened that a weak reference was "
            "cleared\n");
}

TEST_F(ReplayCommand, IsVacuousIfNothingWasCollected) {
  for (const char* body : {"", "thread\n", "alloc r0 leaf\n"}) {
    write_scenario("case.scn", body);
    const ToolResult result = repro({"replay", "case.scn"});
    EXPECT_EQ(result.status, 3);
    EXPECT_TRUE(says(result.out, "nothing was collected"));
  }
}

TEST_F(ReplayCommand, SaysThatRealThreadsIgnoreFaults) {
  write_scenario("case.scn",
                 "fail scratch 1 onward\nrequire scratch_failed\nalloc r0 leaf\nid r0\nminor\n");
  EXPECT_EQ(repro({"replay", "case.scn"}).status, 0);
  const ToolResult result = repro({"replay", "case.scn", "--release"});
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(says(result.out, "real threads ignore the scenario's faults"));
}

TEST_F(ReplayCommand, GivesTheWorstVerdictOfSeveralFiles) {
  write_scenario("pass.scn", "minor\n");
  write_scenario("fail.scn", "minor\n" + step_for(Mishap::lost_object));
  write_scenario("vacuous.scn", "poll\n");
  EXPECT_EQ(fake_repro({"replay", "vacuous.scn", "pass.scn"}).status, 3);
  const ToolResult result = fake_repro({"replay", "pass.scn", "fail.scn", "vacuous.scn"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(result.out.ends_with("3 files: 1 passed, 1 failed, 1 vacuous\n")) << result.out;
}

TEST_F(ReplayCommand, RefusesBadInputBeforeRunningAnything) {
  write_scenario("good.scn", "minor\n");
  write_scenario("bad.scn", "minor\n\nstore r0 r1\n");
  write_scenario("slow.scn", "heap limit=1g\nlist r0 16m pair\n");
  write_scenario("crowd.scn",
                 "thread\nthread\nthread\nthread\nthread\nthread\nthread\nthread\nthread");
  write_file("big.scn", std::string(max_file_bytes + 1, '#'));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"bad.scn", "bad.scn:4: expected SLOT from 0 to 16m, found 'r1'"},
      {"slow.scn", "slow.scn: past the limit on work: an estimated "},
      {"crowd.scn", "crowd.scn: past the limit on threads: 9, where the most is 8"},
      {"big.scn", "big.scn: past the limit on file size: 1048577 bytes"},
      {"/dev/zero", "/dev/zero: past the limit on file size"},
      {"absent.scn", "absent.scn: cannot read: No such file"},
      {".", ".: cannot read: Is a directory"},
  };
  for (const auto& [file, message] : cases) {
    const ToolResult result = repro({"replay", "good.scn", file});
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(result.out, "");
    EXPECT_TRUE(says(result.err, message));
  }
}

TEST_F(ReplayCommand, RefusesBadUsage) {
  write_scenario("case.scn", "minor\n");
  const std::vector<std::vector<std::string>> misuses{
      {},
      {"replay"},
      {"replay", "case.scn", "--fast"},
      {"replay", "case.scn", "--release", "--real-threads"},
      {"replay", "case.scn", "--repeat", "0"},
      {"replay", "case.scn", "--timeout", "0"},
      {"replay", "case.scn", "--timeout", "soon"},
      {"replay", "case.scn", "--fail-each", "--release"},
      {"replay", "case.scn", "--gdb", "--json"},
      {"replay", "case.scn", "--gdb", "--stop-at-line", "1"},
      {"replay", "case.scn", "case.scn", "--gdb"},
  };
  for (const std::vector<std::string>& arguments : misuses) {
    const ToolResult result = repro(arguments);
    EXPECT_EQ(result.status, 2) << testing::PrintToString(arguments);
    EXPECT_NE(result.err, "");
  }
  const ToolResult help = repro({"replay", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_TRUE(says(help.out, "Examples:"));
}

TEST_F(ReplayCommand, ReplaysAFileFromAnotherEditorLikeACleanOne) {
  std::string untidy = "\xef\xbb\xbf# Saved on Windows\r\n\r\n";
  for (const char c : with_version(three_threads)) {
    if (c == '\n') untidy += "  # a remark\r\n\r";
    untidy += c == ' ' ? '\t' : c;
  }
  write_file("untidy.scn", untidy);
  write_scenario("clean.scn", three_threads);
  write_scenario("other.scn", old_to_young);
  const auto json = json_in(repro({"replay", "clean.scn", "untidy.scn", "other.scn", "--json"}));
  EXPECT_EQ(json.at("verdict"), "pass");
  EXPECT_EQ(json.at("files").at(0).at("digest"), json.at("files").at(1).at("digest"));
  EXPECT_NE(json.at("files").at(0).at("digest"), json.at("files").at(2).at("digest"));
}

TEST_F(ReplayCommand, ThreeThreadsGiveOneDigestOnAHundredReplays) {
  write_scenario("case.scn", three_threads);
  const auto once = json_in(repro({"replay", "case.scn", "--json"}));
  const auto often = json_in(repro({"replay", "case.scn", "--json", "--repeat", "100"}));
  EXPECT_EQ(often.at("verdict"), "pass");
  EXPECT_EQ(often.at("files").at(0).at("runs"), 100);
  EXPECT_EQ(often.at("digest"), once.at("digest"));
  const int switches = once.at("exercise").at("switches_in_pauses");
  EXPECT_GT(switches, 0);
  EXPECT_EQ(often.at("exercise").at("switches_in_pauses"), 100 * switches);
}

TEST_F(ReplayCommand, RealThreadsNapAtSwitchPointsOnlyUnderTsan) {
  write_scenario("case.scn", "schedule seed=1 change-period=1\nlist r0 1000 pair\nmajor\n");
  const auto naps = [](const char* flavour) -> int {
    return json_in(repro({"replay", "case.scn", "--json", flavour})).at("exercise").at("naps");
  };
  EXPECT_GT(naps("--real-threads"), 0);
  EXPECT_EQ(naps("--release"), 0);
}

TEST_F(ReplayCommand, RepeatNoticesADigestThatChangesOnFibers) {
  write_scenario("case.scn", "minor\n" + step_for(Mishap::changing_digest));
  const ToolResult result = fake_repro({"replay", "case.scn", "--repeat", "3"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(says(result.out, "FAIL unrepeatable"));
  EXPECT_EQ(fake_repro({"replay", "case.scn", "--repeat", "3", "--release"}).status, 0);
}

TEST_F(ReplayCommand, TracesStepsCyclesAndSwitches) {
  write_scenario("case.scn", "thread\nalloc r0 pair\nyield\nthread\n# collect\nMinor\n");
  const ToolResult result = repro({"replay", "case.scn", "--trace"});
  EXPECT_TRUE(says(result.out,
                   "thread 0  line 3: alloc r0 pair\n"
                   "thread 0  line 4: yield\n"
                   "thread 0    switch to thread 1: yields on line 4\n"
                   "thread 1  line 7: minor\n"));
  EXPECT_TRUE(says(result.out, "thread 1    minor #1\n"));
  EXPECT_TRUE(says(result.out, "\nPASS case.scn"));
}

TEST_F(ReplayCommand, JsonIsAloneOnStdoutAndListsEveryProbe) {
  write_scenario("case.scn", old_to_young);
  const ToolResult result = repro({"replay", "case.scn", "--json", "--trace"});
  const auto json = json_in(result);
  EXPECT_EQ(json.at("verdict"), "pass");
  EXPECT_EQ(json.at("digest"), json.at("files").at(0).at("digest"));
  EXPECT_EQ(json.at("probes").size(), probe_table.size());
  EXPECT_EQ(json.at("probes").at("minor"), 1);
  EXPECT_EQ(json.at("probes").at("id_race"), 0);
  EXPECT_TRUE(says(result.err, "line 3: alloc r0 pair"));
}

TEST_F(ReplayCommand, JsonPlacesAFinding) {
  write_scenario("case.scn", "minor\n" + step_for(Mishap::lost_object));
  const auto json = json_in(fake_repro({"replay", "case.scn", "--json"}));
  EXPECT_EQ(json.at("verdict"), "fail");
  EXPECT_EQ(json.at("files").at(0).at("finding").at("signature"), "lost-object major");
  EXPECT_EQ(json.at("files").at(0).at("finding").at("line"), 3);
}

TEST_F(ReplayCommand, FailEachRefusesEveryRequestOnceAndOnward) {
  write_scenario("case.scn", "alloc r0 pair\nid r0\nminor\n");
  const auto plain = json_in(repro({"replay", "case.scn", "--json"})).at("exercise");
  const int requests = plain.at("page_requests").get<int>() +
                       plain.at("scratch_requests").get<int>() +
                       plain.at("table_requests").get<int>();
  const auto json = json_in(repro({"replay", "case.scn", "--json", "--fail-each"}));
  EXPECT_EQ(json.at("verdict"), "pass");
  EXPECT_EQ(json.at("files").at(0).at("runs"), 1 + 2 * requests);
  EXPECT_GT(json.at("probes").at("page_mapping_failed"), 0);
  EXPECT_GT(json.at("probes").at("scratch_failed"), 0);
}

TEST_F(ReplayCommand, FailEachSavesTheVariantThatFails) {
  write_scenario("case.scn", "alloc r0 leaf\nalloc r0 leaf\nminor\n" +
                                 step_for(Mishap::lost_object_under_fault));
  const ToolResult result = fake_repro({"replay", "case.scn", "--fail-each"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(says(result.out, "(case.scratch-2-onward.scn:7, major #2)"));
  EXPECT_EQ(fake_repro({"replay", "case.scratch-2-onward.scn"}).status, 1);
}

TEST_F(ReplayCommand, OtherSchedulesShowARaceAndTheOneThatFailsIsSaved) {
  write_scenario("case.scn", "heap helpers=1\nminor\n" + step_for(Mishap::lost_object_by_race));
  EXPECT_EQ(fake_repro({"replay", "case.scn"}).status, 0);
  const ToolResult result = fake_repro({"replay", "case.scn", "--schedules=1000", "--seed=5"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(says(result.out, "replay case.schedule-5.scn"));
  EXPECT_EQ(fake_repro({"replay", "case.schedule-5.scn"}).status, 1);
}

TEST_F(ReplayCommand, GivesACaseTheSchedulesThatItAsksFor) {
  write_scenario("case.scn",
                 "Schedules 40\nrequire mutator_parked\n"
                 "thread\nalloc r0 pair\npoll\nthread\nminor\n");
  const auto json = json_in(repro({"replay", "case.scn", "--json", "--seed=1"}));
  EXPECT_EQ(json.at("verdict"), "pass");
  EXPECT_EQ(json.at("files").at(0).at("runs"), 41);
  EXPECT_EQ(repro({"replay", "case.scn", "--schedules=0"}).status, 3);
}

TEST_F(ReplayCommand, FailEachIsVacuousIfNoFaultFires) {
  write_scenario("case.scn", "alloc r0 leaf\nminor\n");
  const ToolResult result = fake_repro({"replay", "case.scn", "--fail-each"});
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(says(result.out, "no fault fired"));
}

TEST_F(ReplayCommand, GdbStopsAtALineAndAtACycle) {
  write_scenario("case.scn", old_to_young);
  const ToolResult result = repro(
      {"replay", "case.scn", "--gdb", "--trace", "--stop-at-line", "5", "--stop-at-cycle", "2"},
      "echo first\\n\ncontinue\necho second\\n\ncontinue\n");
  std::size_t at = 0;
  for (const char* event : {"line 5: ", "SIGTRAP", "first", "line 6: ", "minor #2", "SIGTRAP",
                            "second", "line 9: ", "PASS case.scn"}) {
    at = result.out.find(event, at);
    ASSERT_NE(at, std::string::npos) << event << " is missing from:\n" << result.out << result.err;
  }
}

}  // namespace
}  // namespace midden::repro
