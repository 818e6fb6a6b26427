// The programs and machines on which midden-stress could give a wrong verdict.

#include <csignal>

#include "fuzz/stress/culprit.h"
#include "fuzz/stress/error_log.h"
#include "tests/instruments/support.h"

namespace midden::test {
namespace {

using ::testing::ElementsAre;

ProcessResult stress_subject(const std::string& part, Words flags = {"--seeds", "2"},
                             const Words& variables = {}) {
  const ScratchFile tally;
  flags.insert(flags.end(), {"--", SUBJECT_TOOL, part, tally.path()});
  return run_tool(STRESS_TOOL, flags, variables);
}

// In the script, "$@" runs midden-stress on the part.
ProcessResult in_shell(const std::string& script, const std::string& part,
                       const std::string& time_limit = "1m") {
  return run_tool("bash",
                  {"-c", script, "bash", STRESS_TOOL, "--seeds", "2", "--time-limit", time_limit,
                   "--", SUBJECT_TOOL, part},
                  {});
}

void expect_ending(const ProcessResult& run, int status, const std::string& words) {
  EXPECT_EQ(run.status.code, status) << run.output << run.errors;
  EXPECT_THAT(run.output + run.errors, HasSubstr(words));
}

// Without symbols each report is quick.
Words unnamed_frames() { return {"MIDDEN_ADDR2LINE=false"}; }

TEST(StressEvidence, AReportCountsHoweverMuchFollowsIt) {
  expect_ending(stress_subject("noise_after_a_report", {"--seeds", "1"}, unnamed_frames()), 1,
                "FAIL stale write");
}

TEST(StressEvidence, ARunIncludesTheProcessesThatOutliveIt) {
  expect_ending(stress_subject("bug_in_an_orphan", {"--seeds", "1"}, unnamed_frames()), 1,
                "FAIL stale write");
  expect_ending(stress_subject("sound_orphan"), 0, "PASS");
}

TEST(StressEvidence, ACrashCountsThoughNoParentHearsOfIt) {
  expect_ending(stress_subject("bug_in_a_daemon"), 1, "(Aborted) of a process that it left behind");
}

TEST(StressEvidence, ACrashCountsThoughItsParentIgnoresIt) {
  expect_ending(stress_subject("ignored_crash_of_a_child"), 1, "(Aborted) in one of its processes");
}

TEST(StressEvidence, ADaemonThatNeverEndsIsRefusedAndKilled) {
  const ScratchFile id;
  expect_ending(
      run_tool(STRESS_TOOL, {"--time-limit", "1s", "--", SUBJECT_TOOL, "endless_daemon", id.path()},
               {}),
      2, "leaves a process behind");
  EXPECT_NE(kill(std::stoi(contents_of(id.path())), 0), 0);
}

TEST(StressEvidence, APlainRunThatFailsIsNamedInTheVerdict) {
  const ProcessResult run = stress_subject("fails_plain");
  expect_ending(run, 0, "which itself fails with exit status 66\n");
  EXPECT_THAT(run.output, HasSubstr("cannot open test.js"));
  EXPECT_EQ(nlohmann::json::parse(stress_subject("fails_plain", {"--json"}).output)["plain_status"],
            66);
}

TEST(StressEvidence, InheritedOptionsHideNoSanitizersReport) {
  const std::string hiding =
      "ASAN_OPTIONS=detect_leaks=0:symbolize=0:exitcode=0:log_path=" + ::testing::TempDir() +
      "asan";
  expect_ending(
      run_tool(STRESS_TOOL, {"--seeds", "1", "--", ASAN_SUBJECT_TOOL, "overflow_after_a_move"},
               {hiding}),
      1, "FAIL heap-buffer-overflow");
}

TEST(StressGrouping, EachBugIsOneFindingWhateverItFaultsIn) {
  const ProcessResult run =
      stress_subject("many_bugs", {"--json", "--zeal", "40", "--seeds", "24"}, unnamed_frames());
  EXPECT_EQ(nlohmann::json::parse(run.output)["findings"].size(), 4U) << run.output;
}

stress::CallPath culprits_of(const Words& fault, const Words& trigger) {
  std::string report = "midden: stale write at 0x1000\n  the write came here:\n";
  for (const std::string& frame : fault) report += "    #0 " + frame + "\n";
  report += "  minor #2 was triggered here, by mutator \"main\" (zeal point 2):\n";
  for (const std::string& frame : trigger) report += "    #0 " + frame + "\n";
  return stress::culprits_in(report);
}

TEST(StressGrouping, TheCulpritIsNoLibrarysFunction) {
  for (const char* const frame :
       {"midden_store /src/midden/gc/c_api/slots.cpp:9", "midden_store /home/me/runtime",
        "midden::release::Member<Pair*>::store(Pair*) /home/me/runtime",
        "store /opt/include/midden/member.h:40", "(/lib/x86_64-linux-gnu/libc.so.6+0x152a4f)",
        "__memmove_avx_unaligned_erms ./string/../sysdeps/x86_64/multiarch/memmove.S:322",
        "copy /opt/gcc/include/c++/12/bits/stl_algobase.h:431"}) {
    EXPECT_THAT(culprits_of({frame, "bug(midden::Mutator&) /me/a.c:9", "main /me/a.c:30"},
                            {"other /me/a.c:5", "worker /me/a.c:40"}),
                ElementsAre("bug"))
        << frame;
  }
}

TEST(StressGrouping, AProgramWithoutDebugInformationStillHasCulprits) {
  EXPECT_THAT(culprits_of({"set(Pair*) a.cpp:0", "bug() a.cpp:0", "main /me/runtime"},
                          {"bug() a.cpp:0", "main /me/runtime"}),
              ElementsAre("set", "bug"));
}

TEST(StressGrouping, ThePathEndsAtTheCallThatHeldThePointer) {
  const Words fault{"cons /me/a.c:3", "bug /me/a.c:9", "eval /me/a.c:20", "main /me/a.c:30"};
  EXPECT_THAT(
      culprits_of(fault, {"cons /me/a.c:2", "bug /me/a.c:8", "eval /me/a.c:20", "main /me/a.c:30"}),
      ElementsAre("cons", "bug"));
  EXPECT_THAT(
      culprits_of(fault, {"cons /me/a.c:2", "bug /me/a.c:9", "eval /me/a.c:20", "main /me/a.c:30"}),
      ElementsAre("cons"));
}

TEST(StressErrorLog, AReportIsWholeAmongOtherLinesHoweverItIsCut) {
  const std::string text =
      std::string(20'000, '.') +
      "midden: stale read at 0x8\nanother thread's line\n  it was Pair\n"
      "midden: signal 11, after zeal point 7, with MIDDEN_ZEAL=1\n  no part of it\n"
      "midden: summary\n  zeal  forced=3 polls=1\nmidden: summary\n  zeal  forced=4";
  for (const std::size_t part_bytes : {1UL, 7UL, 4096UL, text.size()}) {
    stress::ErrorLog log;
    for (std::size_t at = 0; at < text.size(); at += part_bytes)
      log.add(text.substr(at, part_bytes));
    log.finish();
    EXPECT_EQ(log.instrument_report(), "midden: stale read at 0x8\n  it was Pair\n");
    EXPECT_EQ(log.fatal_point(), 7U);
    EXPECT_EQ(log.counter("forced"), 7U);
  }
}

TEST(StressControls, AProgramThatDiffersByItselfIsNotBlamed) {
  for (const char* const part : {"prints_the_date", "prints_its_duration", "flaky_exit"}) {
    expect_ending(stress_subject(part, {"--seeds", "5"}), 2, "differ with no collection forced");
  }
}

TEST(StressMachine, ASignalFromOutsideIsNoFinding) {
  expect_ending(stress_subject("terminated_once"), 0, "PASS");
  expect_ending(stress_subject("out_of_processor_time"), 2, "ulimit -t");
}

TEST(StressMachine, ACrashThatNeverComesAgainIsNeitherAFindingNorAPass) {
  expect_ending(stress_subject("aborted_once"), 2, "only 0 of");
}

TEST(StressMachine, ALimitOnAddressesIsNoFinding) {
  expect_ending(in_shell("ulimit -v 8000000; MIDDEN_HEAP_LIMIT_MB=16 \"$@\"", "sound"), 2,
                "ulimit -v");
}

TEST(StressMachine, AFreezeIsNoHang) {
  expect_ending(stress_subject("frozen_once", {"--seeds", "1", "--time-limit", "1s"}), 0, "PASS");
}

TEST(StressMachine, ARunThatIsOnlySlowIsNoHang) {
  expect_ending(
      stress_subject("slow_under_zeal", {"--seeds", "1", "--zeal", "20", "--time-limit", "1s"}), 0,
      "PASS");
}

TEST(StressMachine, ALoopThatPollsForEverIsAHang) {
  expect_ending(stress_subject("polls_for_ever", {"--seeds", "1", "--time-limit", "1s"}), 1,
                "FAIL timeout");
}

TEST(StressStreams, OddOnesChangeNoVerdict) {
  expect_ending(in_shell("\"$@\" <&-", "sound"), 0, "PASS");
  expect_ending(in_shell("\"$@\" 0>/dev/null", "sound"), 0, "PASS");
  expect_ending(in_shell("trap '' CHLD; exec \"$@\"", "sound"), 0, "PASS");
  expect_ending(in_shell("\"$@\" >/dev/full", "sound"), 2, "cannot write to stdout");
  expect_ending(in_shell("\"$@\" </", "sound"), 2, "cannot read standard input");
}

TEST(StressStreams, AnIdleInputHoldsUpOnlyAProgramThatReadsIt) {
  const std::string never_written = "exec 3<> <(:); \"$@\" <&3";
  expect_ending(in_shell(never_written, "sound"), 0, "the program reads none");
  expect_ending(in_shell(never_written, "echo", "1s"), 2, "has been idle for 1 s");
}

TEST(StressStreams, LateInputIsNotLost) {
  expect_ending(in_shell("(sleep 2; echo late) | \"$@\"", "echo"), 0,
                "PASS: every run matched a plain one\n");
}

}  // namespace
}  // namespace midden::test
