#include "tests/repro/support.h"

namespace midden::repro {
namespace {

using Gdb = ToolTest;

// As cycle 2 begins, thread 1 awaits a signal and the helper awaits a job.
constexpr std::string_view waiting_fibers =
    "heap helpers=1 helper-wake=0 scan-chunk=2\nthread\nyield\nalloc r0 array 40\n"
    "fill r0 40 pair\nminor\nminor\nsignal 0\n"
    "thread\nawait 0\nthread\n";

TEST_F(Gdb, ShowsEveryFibersStackAndThenGoesOn) {
  write_scenario("case.scn", waiting_fibers);
  const ToolResult result = repro({"replay", "case.scn", "--gdb", "--stop-at-cycle", "2"},
                                  "fibers\nfiber helper 0 frame apply all -s -q print jobs_seen\n"
                                  "fiber helper 5\ncontinue\n");
  std::size_t at = 0;
  for (const char* part : {"thread 0 (running)", "Mutator::collect", "thread 1 (suspended)",
                           "await_signal", "helper 0 (suspended)", "WorkerPool::await_job",
                           "WorkerPool::serve", "$1 = 1\n", "PASS case.scn"}) {
    at = result.out.find(part, at);
    ASSERT_NE(at, std::string::npos) << part << " is missing from:\n" << result.out << result.err;
  }
  EXPECT_TRUE(says(result.err, "Expected one of: thread 0, thread 1, helper 0\n"));
}

// ccache may have taken any object from another checkout, and one may be the current folder.
TEST_F(Gdb, OpensTheSourceOfThisCheckout) {
  std::filesystem::create_directories("gc/src/collect");
  write_file("gc/src/collect/collector.cpp", "// another checkout\n");
  write_scenario("case.scn", "minor\n");
  const ToolResult result =
      repro({"replay", "case.scn", "--gdb", "--stop-at-cycle", "1"}, "up 3\ninfo source\n");
  EXPECT_TRUE(says(result.out, "Compilation directory is .\n"));
  EXPECT_TRUE(says(result.out, "Located in " MIDDEN_SOURCE_DIR "/gc/src/collect/collector.cpp\n"));
}

}  // namespace
}  // namespace midden::repro
