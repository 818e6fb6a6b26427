#include "support/lines.h"
#include "tests/instruments/support.h"

namespace midden::test {
namespace {

// Stderr without the first line and the summary, which are Midden's.
std::string own_errors(const ProcessResult& run) {
  const std::size_t begin = run.errors.find('\n') + 1;
  return run.errors.substr(begin, run.errors.find("midden: summary") - begin);
}

TEST(LoxUnderInstruments, EveryProgramDoesAsItDoesPlain) {
  std::size_t programs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SOURCE_DIR "/tests/lox/programs")) {
    const Words file{entry.path()};
    const ScratchFile trace;
    Words variables = recipe();
    variables.back() = "MIDDEN_REQUIRE=copying_minors,moved_old,retired_sets,verified";
    variables.insert(variables.end(), {"MIDDEN_SEED=1", "MIDDEN_TRACE=" + trace.path()});

    const ProcessResult plain = run_tool(LOX_TOOL, file, {}, "some input");
    const ProcessResult stressed = run_tool(LOX_TOOL, file, variables, "some input");
    EXPECT_NE(plain.output, "") << file[0];
    EXPECT_EQ(stressed.output, plain.output) << file[0];
    EXPECT_EQ(own_errors(stressed), plain.errors) << file[0];
    EXPECT_EQ(stressed.status.code, plain.status.code) << stressed.errors;
    EXPECT_EQ(split_lines(contents_of(trace.path())).size(), counter(stressed, "collections"));
    ++programs;
  }
  EXPECT_GT(programs, 5U);
}

TEST(LoxUnderInstruments, AComputeOnlyLoopCollectsAtItsPolls) {
  const ScratchFile program(
      "var sum = 0; for (var i = 0; i < 500; i = i + 1) sum = sum + i; print sum;");
  const ProcessResult run = run_tool(LOX_TOOL, {program.path()}, recipe());
  EXPECT_EQ(run.output, "124750\n");
  EXPECT_EQ(counter(run, "forced_at_polls"), 500U);
  EXPECT_GT(counter(run, "moved_old"), 500U);
}

}  // namespace
}  // namespace midden::test
