// ci/check-includes, which keeps the folders' includes pointing one way.

#include "tests/tools/shell_test.h"

namespace midden::test {
namespace {

class CheckIncludes : public ShellTest {
 protected:
  // Checks a tree with one file in `folder`, which includes `header`.
  ProcessResult check(const std::string& folder, const std::string& header) const {
    std::filesystem::create_directories(path(folder));
    std::ofstream(path(folder + "/file.cpp")) << "#include \"" << header << "\"\n";
    return shell(R"("$ci/check-includes" .)");
  }
};

TEST_F(CheckIncludes, AllowsAnIncludeFromALowerLayer) {
  EXPECT_TRUE(exits_with(check("gc/src/collect", "heap/block_table.h"), 0));
  EXPECT_TRUE(exits_with(check("fuzz/campaign", "repro/scenario/scenario.h"), 0));
}

TEST_F(CheckIncludes, NamesACollectorPhaseThatIncludesAnInstrument) {
  const ProcessResult result = check("gc/src/collect", "instruments/zeal.h");
  EXPECT_TRUE(exits_with(result, 1));
  EXPECT_TRUE(says(result.errors, "gc/src/collect/file.cpp:1:"));
}

TEST_F(CheckIncludes, NamesABenchmarkThatIncludesTheRunner) {
  const ProcessResult result = check("bench/driver", "repro/runner/runner.h");
  EXPECT_TRUE(exits_with(result, 1));
  EXPECT_TRUE(says(result.errors, "bench/driver/file.cpp:1:"));
}

}  // namespace
}  // namespace midden::test
