// MIDDEN_TRACE, when other processes or other output share its file.

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "tests/instruments/support.h"

namespace midden::test {
namespace {

using ::testing::ElementsAre;
using Cycles = std::vector<nlohmann::json>;

// In `script`, "$0" is the client, and "$1" is `file`, which also takes the trace.
ProcessResult run_script(const std::string& script, const ScratchFile& file) {
  const ProcessResult run = run_tool("/bin/bash", {"-ec", script, CLIENT_TOOL, file.path()},
                                     {"MIDDEN_ZEAL=1", "MIDDEN_TRACE=" + file.path()});
  EXPECT_TRUE(run.status.succeeded()) << run.errors;
  return run;
}

// How many lines each heap of each process has. Its cycles must be consecutive.
std::vector<std::size_t> lines_per_heap(const Cycles& cycles) {
  std::map<std::pair<std::string, int>, std::vector<int>> heaps;
  for (const nlohmann::json& cycle : cycles) {
    std::vector<int>& numbers = heaps[{cycle.value("process", ""), cycle["heap"].get<int>()}];
    numbers.push_back(cycle["cycle"].get<int>());
  }
  std::vector<std::size_t> counts;
  for (const auto& [heap, numbers] : heaps) {
    const auto is_gap = [](int before, int after) { return after != before + 1; };
    EXPECT_TRUE(std::ranges::adjacent_find(numbers, is_gap) == numbers.end()) << heap.first;
    counts.push_back(numbers.size());
  }
  return counts;
}

// The lines of one run of compute-loop, alone.
std::size_t lines_of_a_loop() { return trace_of({"compute-loop"}, {"MIDDEN_ZEAL=1"}).size(); }

Cycles cycles_among_other_output(const std::string& text) {
  std::string trace;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('{')) trace += line + '\n';
  }
  return cycles_in(trace);
}

TEST(SharedTrace, ProcessesInTurnAndAtOnceKeepAllTheirLines) {
  const ScratchFile file;
  run_script(R"("$0" compute-loop; for i in 1 2 3; do "$0" compute-loop & done; wait)", file);
  EXPECT_EQ(lines_per_heap(cycles_in(contents_of(file.path()))),
            std::vector<std::size_t>(4, lines_of_a_loop()));
}

TEST(SharedTrace, ALineGivesItsProcessId) {
  const ScratchFile file;
  const ProcessResult run = run_script(R"("$0" process-id)", file);
  EXPECT_EQ(cycles_in(contents_of(file.path())).at(0)["pid"], std::stoi(run.output));
}

TEST(SharedTrace, AForkedChildIsAProcessOfItsOwn) {
  const std::vector<std::size_t> lines =
      lines_per_heap(trace_of({"fork-midway"}, {"MIDDEN_ZEAL=1"}));
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(std::ranges::max(lines) - std::ranges::min(lines), lines_of_a_loop());
}

TEST(SharedTrace, ProgramsWithOneProcessIdAreToldApart) {
  const Cycles cycles = trace_of({"exec-midway"}, {"MIDDEN_ZEAL=1"});
  ASSERT_EQ(lines_per_heap(cycles), std::vector<std::size_t>(2, lines_of_a_loop()));
  EXPECT_EQ(cycles.front()["pid"], cycles.back()["pid"]);
}

TEST(SharedTrace, HeapsThatNameTheFileDifferentlyAreToldApart) {
  const Cycles cycles = trace_of({"trace-under-two-names"}, {"MIDDEN_ZEAL=1"});
  ASSERT_EQ(lines_per_heap(cycles), std::vector<std::size_t>(2, lines_of_a_loop()));
  EXPECT_EQ(cycles.front()["process"], cycles.back()["process"]);
}

TEST(SharedTrace, StandardErrorInAFileOverwritesNoLine) {
  const ScratchFile file;
  run_script(R"(export MIDDEN_TRACE=/dev/stderr
                { echo first >&2; "$0" compute-loop; "$0" compute-loop; } 2> "$1")",
             file);
  const std::string text = contents_of(file.path());
  EXPECT_TRUE(text.starts_with("first\n"));
  EXPECT_THAT(text, HasSubstr("midden: summary"));
  EXPECT_EQ(lines_per_heap(cycles_among_other_output(text)),
            std::vector<std::size_t>(2, lines_of_a_loop()));
}

TEST(SharedTrace, StandardErrorMayBeASocket) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    execl("/usr/bin/env", "env", "MIDDEN_ZEAL=1", "MIDDEN_TRACE=/dev/stderr", CLIENT_TOOL,
          "compute-loop", nullptr);
    _exit(1);
  }
  close(ends[1]);
  std::string text;
  std::array<char, 4096> part{};
  for (ssize_t bytes = 0; (bytes = read(ends[0], part.data(), part.size())) > 0;) {
    text.append(part.data(), static_cast<std::size_t>(bytes));
  }
  close(ends[0]);
  waitpid(child, nullptr, 0);
  EXPECT_THAT(lines_per_heap(cycles_among_other_output(text)), ElementsAre(lines_of_a_loop()));
}

TEST(SharedTrace, AFifoCarriesWholeLinesFromSeveralProcesses) {
  const ScratchFile fifo;
  const ProcessResult run = run_script(R"(rm "$1"; mkfifo "$1"; cat "$1" &
      { for i in 1 2 3; do "$0" compute-loop > /dev/null & done; } 3> "$1"; wait)",
                                       fifo);
  EXPECT_EQ(lines_per_heap(cycles_in(run.output)), std::vector<std::size_t>(3, lines_of_a_loop()));
}

TEST(SharedTrace, AReaderThatLeavesIsReportedAndStopsNothing) {
  const ScratchFile fifo;
  const ProcessResult run = run_script(
      R"(rm "$1"; mkfifo "$1"; head -n 1 "$1" > /dev/null & "$0" compute-loop 5000)", fifo);
  EXPECT_EQ(run.output, "12497500\n");
  EXPECT_THAT(run.errors, HasSubstr("is incomplete: Broken pipe"));
}

}  // namespace
}  // namespace midden::test
