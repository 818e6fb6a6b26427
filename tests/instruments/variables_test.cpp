#include "tests/instruments/support.h"

namespace midden::test {
namespace {

TEST(Variables, AValueThatCannotBeUsedIsAnErrorThatNamesItsVariable) {
  for (const std::string assignment : {"MIDDEN_ZEAL=often",
                                       "MIDDEN_ZEAL=",
                                       "MIDDEN_ZEAL=-1",
                                       "MIDDEN_ZEAL=4k",
                                       "MIDDEN_ZEAL=1.5",
                                       "MIDDEN_ZEAL=99999999999999999999",
                                       "MIDDEN_ZEAL=9999999999999999mb",
                                       "MIDDEN_ZEAL_STALL_NS=1ms",
                                       "MIDDEN_SEED=0x10",
                                       "MIDDEN_ZEAL_AT=1,x",
                                       "MIDDEN_ZEAL_AT=0",
                                       "MIDDEN_ZEAL_AT=,",
                                       "MIDDEN_PROTECT_FROMSPACE=2",
                                       "MIDDEN_VERIFY=maybe",
                                       "MIDDEN_REQUIRE=moved,mvoed",
                                       "MIDDEN_REQUIRE=",
                                       "MIDDEN_TRACE=",
                                       "MIDDEN_TRACE=/no/such/folder/trace",
                                       "MIDDEN_NURSERY_MB=0",
                                       "MIDDEN_NURSERY_MB=4mb",
                                       "MIDDEN_HEAP_LIMIT_MB=1048577",
                                       "MIDDEN_HELPERS=65"}) {
    const ProcessResult run = play({"compute-loop"}, {assignment});
    EXPECT_EQ(run.status.code, 2) << assignment;
    EXPECT_EQ(run.output, "");
    EXPECT_THAT(run.errors,
                ::testing::StartsWith(assignment.substr(0, assignment.find('=')) + ": "));
    EXPECT_THAT(run.errors, Not(HasSubstr("summary")));
  }
}

TEST(Variables, BlanksLineEndsAndLetterCaseMakeNoDifference) {
  const ProcessResult run =
      play({"compute-loop"}, {"MIDDEN_ZEAL= 1 KB\r", "MIDDEN_VERIFY=True\r", "MIDDEN_HELPERS=2 "});
  EXPECT_EQ(counter(run, "forced"), 3U);
  EXPECT_EQ(counter(run, "verified"), 3U);
}

TEST(Variables, TheyOverrideTheConfig) {
  EXPECT_GT(counter(play({"own-fault-handler"}, {}), "retired_sets"), 0U);
  EXPECT_THAT(play({"own-fault-handler"}, {"MIDDEN_PROTECT_FROMSPACE=0"}).errors,
              HasSubstr(" retired_sets=0"));
}

TEST(Variables, TheHeapLimitHolds) {
  const ScratchFile program(R"(var s = "s"; for (var i = 0; i < 22; i = i + 1) s = s + s;)");
  EXPECT_EQ(run_tool(LOX_TOOL, {program.path()}, {"MIDDEN_HEAP_LIMIT_MB=2"}).errors,
            "Out of memory.\n");
  EXPECT_EQ(run_tool(LOX_TOOL, {program.path()}, {"MIDDEN_HEAP_LIMIT_MB=20"}).errors, "");
}

}  // namespace
}  // namespace midden::test
