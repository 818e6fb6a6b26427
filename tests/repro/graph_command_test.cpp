#include <nlohmann/json.hpp>

#include "repro/launch/launcher.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

using GraphCommand = ToolTest;

constexpr std::string_view old_holder_of_young =
    "alloc r0 array 300\nmajor\nalloc r1 leaf\nstore r0 299 r1\ndrop r1\nminor\n";

TEST_F(GraphCommand, PrintsTheHeapOfTheLastCycleOrOfAnother) {
  write_scenario("case.scn", old_holder_of_young);
  const ToolResult last = repro({"graph", "case.scn"});
  EXPECT_EQ(last.status, 0) << last.err;
  for (const char* const part :
       {"minor #2", "r0", "old, array of 300)", "slot 299", "young, leaf"}) {
    EXPECT_TRUE(says(last.out, part));
  }
  const ToolResult first = repro({"graph", "case.scn", "--cycle", "1", "--json"});
  const std::string dot = nlohmann::json::parse(first.out)["dot"];
  EXPECT_TRUE(says(dot, "major #1"));
  EXPECT_FALSE(says(dot, "leaf"));
}

TEST_F(GraphCommand, DrawsAFewObjectsOfABigHeapInAPicture) {
  write_scenario("case.scn", "alloc r0 array 500\nfill r0 500 pair\nmajor\n");
  EXPECT_EQ(repro({"graph", "case.scn", "-o", "heap.svg"}).status, 0);
  EXPECT_TRUE(says(read_file("heap.svg"), "<svg"));
  EXPECT_TRUE(says(read_file("heap.svg"), "32 of its 501 objects"));
}

TEST_F(GraphCommand, IsVacuousWithoutACycleAndRefusesAnUnknownFormat) {
  write_scenario("case.scn", "alloc r0 pair\n");
  const ToolResult result = repro({"graph", "case.scn"});
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.out, "");
  EXPECT_EQ(repro({"graph", "case.scn", "-o", "case.scn"}).status, 2);
  EXPECT_EQ(read_file("case.scn"), with_version("alloc r0 pair\n"));
}

TEST(HeapGraph, MarksTheEdgeThatAFindingNamesAmongHundreds) {
  const std::filesystem::path bin = std::filesystem::path(MIDDEN_REPRO).parent_path();
  Launcher launcher(bin / "../libexec/midden",
                    {.environment = {"MIDDEN_SABOTAGE=skipped-barrier"}});
  const repro::Run run = launcher.launch(
      scenario_of("alloc r0 array 300\nfill r0 300 leaf\nmajor\nalloc r1 leaf\nstore r0 299 r1\n"
                  "drop r1\nminor\n"),
      {.drawn_cycle = last_cycle});
  EXPECT_EQ(run.outcome.finding.value_or(Finding{}).invariant, "lost-object");
  EXPECT_TRUE(says(run.heap_graph, R"(label="slot 299" color=)"));
}

}  // namespace
}  // namespace midden::repro
