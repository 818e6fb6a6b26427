// The way in which a tool is launched may cost it its verdict, but never changes it.

#include "tests/tools/shell_test.h"

namespace midden::test {
namespace {

struct QuickPass {
  std::string tool;
  std::string arguments;
};

std::ostream& operator<<(std::ostream& stream, const QuickPass& run) { return stream << run.tool; }

class EveryTool : public ShellTest, public testing::WithParamInterface<QuickPass> {
 protected:
  const std::string tool = "midden-" + GetParam().tool;
  const std::string command = tool + ' ' + GetParam().arguments;
};

TEST_P(EveryTool, PassesWithStdinAndStderrClosedAndSigchldIgnored) {
  const ProcessResult result = shell("env --ignore-signal=CHLD " + command + " <&- 2>&-");
  EXPECT_TRUE(exits_with(result, 0));
  EXPECT_NE(result.output, "");
}

TEST_P(EveryTool, HasNoVerdictIfItsOutputIsLost) {
  EXPECT_TRUE(refuses(shell(command + " >&-"), "cannot write to stdout: it is closed"));
  EXPECT_TRUE(refuses(shell(tool + " --help >/dev/full"), "cannot write to stdout"));
  // Stdin is idle too: the FIFO has a writer, which never writes.
  EXPECT_TRUE(refuses(shell("mkfifo idle; " + command + " --json <>idle >/dev/full"),
                      "cannot write to stdout"));
}

INSTANTIATE_TEST_SUITE_P(
    Launch, EveryTool,
    testing::Values(QuickPass{"bench", "list"},
                    QuickPass{"fuzz", "run --target midgc --jobs 1 --scenarios 20 --seed 1"},
                    QuickPass{"props", "--gtest_filter=*Collections* --cases 30"},
                    QuickPass{"prove", "--only conformance sound.scn"},
                    QuickPass{"repro", "replay sound.scn"}));

using Launch = ShellTest;

TEST_F(Launch, ABrokenPipeOrALimitOnFileSizeGetsAMessage) {
  EXPECT_TRUE(refuses(shell("mkfifo pipe; exec 3<>pipe >pipe 3<&-; midden-bench list"),
                      "cannot write to stdout: Broken pipe"));
  EXPECT_TRUE(refuses(shell("ulimit -f 1; midden-bench list >list"), "File too large"));
}

TEST_F(Launch, ASignalFromOutsideGetsAMessageUnlessItWasIgnored) {
  // Opening the FIFO waits until the tool is about to read it.
  const std::string script =
      "rm -f in; mkfifo in; midden-repro replay in & exec 3>in\n"
      "kill -HUP $!; (cat sound.scn >&3); exec 3>&-; wait $!";
  EXPECT_TRUE(refuses(shell(script), "midden-repro: stopped from outside by SIGHUP"));
  EXPECT_TRUE(exits_with(shell("trap '' HUP; " + script), 0));
}

TEST_F(Launch, ACrashSignalFromOutsideIsNoFailureOfARow) {
  // The script sends SIGSEGV to each worker, but only after the worker has installed its handler.
  // SigCgt is the hexadecimal mask of a process's handlers, and the pattern tests SIGSEGV's bit.
  EXPECT_TRUE(refuses(shell(R"sh(
    midden-bench run all --repeat 100 & tool=$!
    while read -r worker </proc/$tool/task/$tool/children; [[ -e /proc/$tool ]]; do
      grep -qsP 'SigCgt:.*[4-7c-f]..$' "/proc/${worker:-0}/status" &&
        grep -qsz '^run$' "/proc/$worker/cmdline" && kill -SEGV "$worker"
    done
    wait $tool)sh"),
                      "stopped from outside by SIGSEGV"));
}

TEST_F(Launch, ALimitOnAddressesGetsAMessage) {
  for (const std::string command :
       {"midden-props", "midden-bench run retain", "midden-prove --only conformance sound.scn"}) {
    EXPECT_TRUE(refuses(shell("ulimit -v 100000; " + command), "ulimit -v"));
  }
}

TEST_F(Launch, ALimitOnCpuTimeGetsAMessage) {
  EXPECT_TRUE(refuses(shell("ulimit -t 1; midden-prove"), "the limit on CPU time"));
  EXPECT_TRUE(refuses(shell("ulimit -t 1; midden-props --long"), "the limit on CPU time"));
}

}  // namespace
}  // namespace midden::test
