// Soaks, loops, and the choice of tiers, as midden-repro's user meets them.

#include <nlohmann/json.hpp>

#include "repro/launch/launcher.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

using Soak = ToolTest;

constexpr std::string_view churn =
    "soak scale=64\nrepeat 10000\nalloc r0 bytes 1000\ndrop r0\nend\n";

Outcome with_a_leak(Tier judged) {
  const std::filesystem::path bin = std::filesystem::path(MIDDEN_REPRO).parent_path();
  Launcher launcher(bin / "../libexec/midden",
                    {.environment = {"MIDDEN_SABOTAGE=hidden-root"}, .judged = judged});
  return launcher.launch(scenario_of(churn)).outcome;
}

TEST_F(Soak, RunsOnTheBuildThatShipsAndSaysWhatItTried) {
  write_scenario("case.scn", churn);
  const ToolResult result = repro({"replay", "case.scn"});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(says(result.out, "could have broken footprint"));
}

TEST_F(Soak, IsVacuousIfTooShortToBreakAnything) {
  write_scenario("case.scn", "soak\nalloc r0 pair\nmajor\n");
  EXPECT_EQ(repro({"replay", "case.scn"}).status, 3);
}

TEST_F(Soak, ALeakBreaksThePromiseOfFootprintButNotSafety) {
  const Finding finding = with_a_leak(Tier::promises).finding.value_or(Finding{});
  EXPECT_EQ(finding.promise, Promise::footprint);
  ASSERT_FALSE(finding.memory.empty());
  EXPECT_GT(finding.memory.back().resident_bytes, finding.memory.back().allowed_bytes);
  EXPECT_FALSE(with_a_leak(Tier::safety).finding);
}

TEST_F(Soak, FinalizersThatNeverRunCountAgainstTheLimitOnMemory) {
  const std::string loop = "soak\nrepeat 1m\nalloc r0 bytes 4000\nfinalizer r0 nothing\n";
  write_scenario("hoards.scn", loop);
  const ToolResult result = repro({"replay", "hoards.scn"});
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(says(result.err, "limit on memory"));
}

TEST_F(Soak, BadLinesAreRefusedByName) {
  for (const auto& [body, complaint] :
       std::to_array<std::pair<std::string_view, std::string_view>>({
           {"soak scale=3\n", "power of two"},
           {"soak\nsoak\n", "one soak line"},
           {"repeat 2\nrepeat 2\nrepeat 2\nrepeat 2\nrepeat 2\nminor\n", "nested loops"},
           {"repeat 16m\nrepeat 16m\npoll\n", "limit on work"},
       })) {
    write_scenario("case.scn", body);
    const ToolResult result = repro({"replay", "case.scn"});
    EXPECT_EQ(result.status, 2) << body;
    EXPECT_TRUE(says(result.err, complaint));
  }
}

TEST_F(ToolTest, LoopsNestAndEndWithTheirThread) {
  write_scenario(
      "case.scn",
      "end\nalloc r0 pair\nrepeat 0\nmajor\nend\nrepeat 3\nrepeat 4\nminor\nend\nmajor\n");
  const auto exercise =
      nlohmann::json::parse(repro({"replay", "case.scn", "--json"}).out)["exercise"];
  EXPECT_EQ(exercise["minors"], 12);
  EXPECT_EQ(exercise["majors"], 3);
}

TEST_F(ToolTest, AnUnknownTierIsRefused) {
  write_scenario("case.scn", "alloc r0 pair\nminor\n");
  EXPECT_EQ(repro({"replay", "case.scn", "--judge", "Safety"}).status, 0);
  const ToolResult result = repro({"replay", "case.scn", "--judge", "speed"});
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(says(result.err, "safety"));
}

}  // namespace
}  // namespace midden::repro
