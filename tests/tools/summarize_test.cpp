// ci/summarize, which writes the workflows' step summaries.

#include "tests/tools/shell_test.h"

namespace midden::test {
namespace {

using Summarize = ShellTest;

TEST_F(Summarize, AddsEachVerdictAndKeepsTheCommandsStatus) {
  const ProcessResult result = shell(
      R"("$ci/summarize" s.md One echo fine && "$ci/summarize" s.md Two sh -c 'echo no; exit 3')");
  EXPECT_TRUE(exits_with(result, 3));
  EXPECT_EQ(result.output, "fine\nno\n");
  EXPECT_EQ(read_file(path("s.md")),
            "### One: passed\n\n    fine\n\n\n"
            "### Two: did not pass (exit status 3)\n\n    no\n\n\n");
}

TEST_F(Summarize, KeepsOnlyTheEndOfMuchOutputAndKeepsItText) {
  shell(R"("$ci/summarize" s.md Noisy sh -c 'seq 300000; printf "a\r<b>\n\140\140\140"' >log)");
  const std::string summary = read_file(path("s.md"));
  EXPECT_TRUE(says(summary, "\n    300000\n    a\n    <b>\n    ```\n"));
  EXPECT_LT(summary.size(), 10'000U);
}

TEST_F(Summarize, RunsNothingWithoutAFileToWrite) {
  EXPECT_TRUE(refuses(shell(R"("$ci/summarize" '' Title touch ran)"), "cannot write"));
  EXPECT_FALSE(exists(path("ran")));
}

}  // namespace
}  // namespace midden::test
