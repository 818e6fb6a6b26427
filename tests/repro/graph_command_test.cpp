#include <fmt/core.h>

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

TEST_F(GraphCommand, FoldsLikeObjectsInAPicture) {
  write_scenario("case.scn", "alloc r0 array 500\nfill r0 500 pair\nmajor\n");
  EXPECT_EQ(repro({"graph", "case.scn", "-o", "heap.svg"}).status, 0);
  EXPECT_TRUE(says(read_file("heap.svg"), "<svg"));
  EXPECT_TRUE(says(read_file("heap.svg"), "500 objects (young, pair)"));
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
  EXPECT_TRUE(says(run.heap_graph, R"(299 objects (old, leaf)\n#2-300)"));
  EXPECT_TRUE(says(run.heap_graph, "slots 0-298"));
}

TEST_F(GraphCommand, FoldsListsTreesAndGarbageButNotTheOddOneOut) {
  write_scenario("case.scn",
                 "list r0 100 pair\ntree r1 63\nalloc r2 array 200\nfill r2 200 record\nmajor\n"
                 "load r3 r2 150\nalloc r4 leaf\nstore r3 1 r4\ndrop r3\ndrop r4\n"
                 "garbage 30 leaf\nminor\n");
  const std::string dot = repro({"graph", "case.scn"}).out;
  for (const char* const part :
       {"99 objects (old, pair)", "62 objects (old, pair)", "199 objects (old, record)",
        "slots 0-149, 151-199", "slot 150", "#365 (young, leaf)", "30 objects (young, leaf)"}) {
    EXPECT_TRUE(says(dot, part));
  }
  EXPECT_FALSE(says(dot, "of its"));
}

TEST_F(GraphCommand, CallsOldGarbageUnreachableInAMinor) {
  write_scenario("case.scn", "alloc r0 pair\nmajor\ndrop r0\nminor\n");
  EXPECT_TRUE(says(repro({"graph", "case.scn"}).out, R"(#1 (old, pair)\nunreachable)"));
}

TEST_F(GraphCommand, DrawsWhatTheRememberedSetKeepsWhenThereIsNoRoomForAll) {
  std::string body;
  for (const char* const kind : {"r", "stack", "handle", "pin", "global"}) {
    for (int index = 0; index != 8; ++index) body += fmt::format("alloc {}{} pair\n", kind, index);
  }
  write_scenario("case.scn", body + "major\nalloc r0 wide\nstore global7 1 r0\ndrop r0\nminor\n");
  const std::string dot = repro({"graph", "case.scn"}).out;
  for (const char* const part :
       {"32 of its 41 objects", "global7", "slot 1", "#41 (young, wide)"}) {
    EXPECT_TRUE(says(dot, part));
  }
}

}  // namespace
}  // namespace midden::repro
