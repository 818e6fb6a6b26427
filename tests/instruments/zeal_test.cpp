#include <map>
#include <set>

#include "tests/instruments/support.h"

namespace midden::test {
namespace {

std::vector<std::uint64_t> forced_points(const Words& part, const Words& variables) {
  std::vector<std::uint64_t> points;
  for (const nlohmann::json& cycle : trace_of(part, variables)) {
    if (points.empty() || points.back() != cycle["zeal_point"])
      points.push_back(cycle["zeal_point"]);
  }
  return points;
}

TEST(Zeal, LoopsThatAllocateGetCopyingMinorsAndRetiredSets) {
  for (const char* const loop : {"push-loop", "churn-loop", "retaining-loop"}) {
    const ProcessResult run = play({loop}, {"MIDDEN_ZEAL=1", "MIDDEN_PROTECT_FROMSPACE=1"});
    EXPECT_TRUE(run.status.succeeded()) << run.errors;
    EXPECT_EQ(run.output, play({loop}, {}).output);
    EXPECT_EQ(counter(run, "forced"), counter(run, "allocations"));
    EXPECT_GE(counter(run, "copying_minors"), 50U) << loop;
    EXPECT_GE(counter(run, "retired_sets"), 190U) << loop;
    EXPECT_THAT(run.errors, Not(HasSubstr("VACUOUS")));
  }
}

TEST(Zeal, ALoopThatAllocatesNothingCollectsAtItsPollsAndMovesOldObjects) {
  const ProcessResult run = play({"compute-loop"}, {"MIDDEN_ZEAL=1", "MIDDEN_PROTECT_FROMSPACE=1"});
  EXPECT_EQ(run.output, "19900\n");
  EXPECT_EQ(counter(run, "allocations"), 1U);
  EXPECT_EQ(counter(run, "polls"), 200U);
  EXPECT_EQ(counter(run, "forced_at_polls"), 200U);
  EXPECT_GE(counter(run, "moved_young"), 1U);
  EXPECT_GE(counter(run, "moved_old"), 10U);
  EXPECT_EQ(counter(run, "moved"), counter(run, "moved_young") + counter(run, "moved_old"));
}

TEST(Zeal, ComesAtEveryNthPoint) {
  EXPECT_THAT(forced_points({"compute-loop"}, {"MIDDEN_ZEAL=60"}),
              ::testing::ElementsAre(60, 120, 180));
}

// A Pair takes 24 bytes, and a poll counts as 16.
TEST(Zeal, PacedByBytesItCountsEachOnce) {
  EXPECT_EQ(counter(play({"retaining-loop", "100000"}, {"MIDDEN_ZEAL=4kb"}), "forced"),
            100'000U * 24 / 4096);
  EXPECT_EQ(counter(play({"compute-loop", "1024"}, {"MIDDEN_ZEAL=4kb"}), "forced_at_polls"), 4U);
}

TEST(Zeal, ASeedRepeatsAndKeepsTheMean) {
  const auto with_seed = [](const std::string& seed) {
    return forced_points({"churn-loop", "10000"}, {"MIDDEN_ZEAL=10", "MIDDEN_SEED=" + seed});
  };
  EXPECT_EQ(with_seed("1"), with_seed("1"));
  EXPECT_NE(with_seed("1"), with_seed("2"));
  EXPECT_NEAR(static_cast<double>(with_seed("3").size()), 1000, 100);
}

// The kind of the last cycle at each point.
std::map<std::uint64_t, std::string> kinds_by_point(const Words& variables) {
  std::map<std::uint64_t, std::string> kinds;
  for (const nlohmann::json& cycle : trace_of({"churn-loop"}, variables)) {
    kinds[cycle["zeal_point"]] = cycle["kind"];
  }
  return kinds;
}

TEST(Zeal, ListedPointsAreTheOnlyOnesAndKeepTheirKinds) {
  const auto all = kinds_by_point({"MIDDEN_ZEAL=1", "MIDDEN_SEED=5"});
  std::set<std::string> kinds;
  for (const auto& [point, kind] : all) kinds.insert(kind);
  EXPECT_THAT(kinds, ::testing::ElementsAre("compacting", "major", "minor"));

  const auto listed = kinds_by_point(
      {"MIDDEN_ZEAL=1", "MIDDEN_SEED=5", "MIDDEN_ZEAL_AT=90, 17,18,19,20,21,22,23,24,9999"});
  EXPECT_EQ(listed.size(), 9U);
  EXPECT_THAT(listed, ::testing::IsSubsetOf(all));
}

TEST(Zeal, ItPromotesInEachWayAndThenMovesWhatItPromoted) {
  std::set<std::string> ways;
  for (int seed = 0; seed != 30; ++seed) {
    const auto cycles = trace_of({"retaining-loop", "500"},
                                 {"MIDDEN_ZEAL=50", "MIDDEN_SEED=" + std::to_string(seed)});
    for (std::size_t i = 0; i != cycles.size(); ++i) {
      if (cycles[i]["promotion"] == "copying") continue;
      ways.insert(cycles[i]["promotion"]);
      if (i == 0) ways.insert("first cycle");
      EXPECT_EQ(cycles.at(i + 1)["zeal_point"], cycles[i]["zeal_point"]);
      EXPECT_EQ(cycles.at(i + 1)["compacted_bytes"], cycles[i]["old_bytes"]);
    }
  }
  EXPECT_THAT(ways, ::testing::ElementsAre("first cycle", "traced", "untraced"));
}

TEST(Zeal, ItsWorkGrowsOnlyAsTheProgramDoes) {
  const auto moved = [](const char* count) {
    return counter(play({"retaining-loop", count}, {"MIDDEN_ZEAL=5"}), "moved");
  };
  EXPECT_LT(moved("80000"), 6 * moved("20000"));
}

TEST(Trace, EachCycleIsOneLineWithNinePhasesAndItsBytes) {
  const auto cycles = trace_of({"retaining-loop", "100000"}, {"MIDDEN_NURSERY_MB=1"});
  ASSERT_EQ(cycles.size(), 2U);
  for (const nlohmann::json& cycle : cycles) {
    EXPECT_EQ(cycle["version"], 1);
    EXPECT_EQ(cycle["kind"], "minor");
    EXPECT_EQ(cycle["cause"], "nursery_full");
    EXPECT_EQ(cycle["phases_ns"].size(), 9U);
    std::uint64_t pause_ns = 0;
    for (const nlohmann::json& phase : cycle["phases_ns"]) pause_ns += phase.get<std::uint64_t>();
    EXPECT_EQ(cycle["pause_ns"], pause_ns);
    EXPECT_GT(cycle["input_bytes"], 1'000'000);
    EXPECT_EQ(cycle["survived_bytes"], cycle["input_bytes"]);
    EXPECT_EQ(cycle["survival"], 1);
    EXPECT_EQ(cycle["nursery_budget_bytes"], 1U << 20U);
  }
}

TEST(Trace, HeapsShareTheFile) {
  std::set<int> heaps;
  for (const nlohmann::json& cycle : trace_of({"two-heaps"}, {"MIDDEN_ZEAL=100"})) {
    heaps.insert(cycle["heap"].get<int>());
  }
  EXPECT_THAT(heaps, ::testing::ElementsAre(1, 2));
}

TEST(Trace, AFullDiskIsReportedAndStopsNothing) {
  const ProcessResult run = play({"compute-loop"}, {"MIDDEN_ZEAL=1", "MIDDEN_TRACE=/dev/full"});
  EXPECT_EQ(run.output, "19900\n");
  EXPECT_THAT(run.errors, HasSubstr("MIDDEN_TRACE: /dev/full is incomplete: No space left"));
}

}  // namespace
}  // namespace midden::test
