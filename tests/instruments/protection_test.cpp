#include <sstream>

#include "tests/instruments/support.h"

namespace midden::test {
namespace {

Words protected_zeal() { return {"MIDDEN_ZEAL=1", "MIDDEN_PROTECT_FROMSPACE=1"}; }

struct Footprint {
  std::uint64_t rss_kib = 0;
  std::uint64_t page_table_kib = 0;
  std::uint64_t mappings = 0;
};

Footprint read_footprint(std::istream& lines) {
  Footprint footprint;
  EXPECT_TRUE(lines >> footprint.rss_kib >> footprint.page_table_kib >> footprint.mappings);
  return footprint;
}

TEST(Protection, APointerStillFaultsAThousandCollectionsLater) {
  const ProcessResult run = play({"missing-root", "1000"}, protected_zeal());
  EXPECT_THAT(run.errors, ContainsRegex("stale read.* #2 freed it.*after zeal point 1001"));
  EXPECT_THAT(play({"swept-page", "1000"}, {"MIDDEN_PROTECT_FROMSPACE=1"}).errors,
              ContainsRegex("stale read.*major #1 freed it"));
}

TEST(Protection, AFaultOnAnotherThreadIsExplained) {
  EXPECT_THAT(play({"stale-in-a-thread"}, protected_zeal()).errors,
              ContainsRegex("stale read.*missing_root.*by mutator \"worker\""));
}

TEST(Protection, AnyOtherFaultGoesToThePreviousHandler) {
  const ProcessResult handled = play({"own-fault-handler"}, {});
  EXPECT_EQ(handled.output, "42\n");
  EXPECT_TRUE(handled.status.succeeded());
  const ProcessResult fatal = play({"wild-write"}, protected_zeal());
  EXPECT_EQ(fatal.status.signal, SIGSEGV);
  EXPECT_THAT(fatal.errors + handled.errors, Not(HasSubstr("stale")));
}

TEST(Protection, AReportIsWholeOnASmallSignalStack) {
  for (const char* const part : {"stale-on-a-small-stack", "stale-on-a-small-stack-in-a-thread",
                                 "stale-under-a-profiler", "stale-with-stderr-buffered"}) {
    const ProcessResult run = play({part}, {});
    EXPECT_THAT(run.errors, ContainsRegex("stale read.*came here:\n[^\n]*read_stale.*"
                                          "triggered here[^\n]*\n[^\n]*read_stale"))
        << part;
    EXPECT_EQ(run.output, "the runtime's handler ran\n") << part;
  }
}

TEST(Protection, TheRuntimesHandlerRunsOnTheStackThatItAskedFor) {
  for (const char* const part : {"overflow-with-a-small-stack", "greedy-handler"}) {
    const ProcessResult run = play({part}, {});
    EXPECT_EQ(run.output, "the runtime's handler ran\n") << part;
    EXPECT_THAT(run.errors, Not(HasSubstr("stale"))) << part;
  }
}

TEST(Protection, ItReportsBesideAsanAndLibFuzzer) {
  const ScratchFile input("missing-root");
  const ProcessResult run = run_tool(FUZZER_TOOL, {input.path()}, {"ASAN_OPTIONS=symbolize=0"});
  EXPECT_THAT(run.errors, ContainsRegex("midden: stale read.*Pair \\(24 bytes\\).*triggered here.*"
                                        "AddressSanitizer: SEGV"));
  EXPECT_EQ(run.status.code, 1);
}

TEST(Protection, WithoutAddr2lineFramesAreStillPrinted) {
  Words variables = protected_zeal();
  variables.emplace_back("MIDDEN_ADDR2LINE=/no/such/program");
  EXPECT_THAT(play({"missing-root"}, variables).errors,
              ContainsRegex("came here:\n    #0 \\(.*instrumented-client\\+0x[0-9a-f]+\\)"));
}

TEST(Protection, ScatteredBlocksDoNotExhaustTheMappings) {
  const ProcessResult run = play({"alternate-blocks", "70000"}, {"MIDDEN_PROTECT_FROMSPACE=1"});
  ASSERT_TRUE(run.status.succeeded()) << run.errors;
  std::istringstream lines(run.output);
  const std::uint64_t mappings = read_footprint(lines).mappings;
  EXPECT_GT(mappings, 20'000U);
  EXPECT_LT(mappings, 24'200U);
  EXPECT_GT(counter(run, "cut_short"), 0U);
}

TEST(Protection, TheQuarantineLiesOutsideTheHeapLimit) {
  const ProcessResult run =
      play({"churn-loop", "2000"}, {"MIDDEN_ZEAL=1", "MIDDEN_PROTECT_FROMSPACE=1",
                                    "MIDDEN_HEAP_LIMIT_MB=1", "MIDDEN_REQUIRE=limit_reached"});
  EXPECT_EQ(run.output, "2000\n");
  EXPECT_EQ(run.status.code, 3) << "the limit was reached";
  EXPECT_EQ(counter(run, "cut_short"), 0U);
}

TEST(Protection, AMillionForcedCollectionsRunInFlatMemory) {
  const ProcessResult run = play({"footprint", "1000000"}, protected_zeal());
  EXPECT_GE(counter(run, "forced"), 1'000'000U);
  EXPECT_GE(counter(run, "retired_sets"), 999'000U);
  EXPECT_EQ(counter(run, "cut_short"), 0U);
  std::istringstream lines(run.output);
  const Footprint early = read_footprint(lines);
  const Footprint late = read_footprint(lines);
  std::cout << "RSS KiB, page table KiB and mappings, at 100,000 and at 1,000,000:\n" << run.output;
  EXPECT_LT(late.rss_kib, early.rss_kib + 512);
  EXPECT_LT(late.page_table_kib, early.page_table_kib + 64);
  EXPECT_LT(late.mappings, early.mappings + 64);
}

}  // namespace
}  // namespace midden::test
