#include "repro/scenario/limits.h"

#include "tests/repro/support.h"

namespace midden::repro {
namespace {

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string_view limit_passed_by(const std::string& body, Cost budget = max_cost) {
  const auto limit = exceeded_limit(scenario_of(body), budget);
  return limit ? limit->name : "none";
}

Seconds work_of(const std::string& body) { return estimate_cost(scenario_of(body)).work; }

TEST(Limits, CountsAreAcceptedUpToTheLimitAndNoFurther) {
  EXPECT_EQ(limit_passed_by(repeated("thread\n", max_threads)), "none");
  EXPECT_EQ(limit_passed_by(repeated("thread\n", max_threads + 1)), "threads");
  const std::string half = "thread\n" + repeated("poll\n", max_steps / 2);
  EXPECT_EQ(limit_passed_by(half + half), "none");
  EXPECT_EQ(limit_passed_by(half + half + "poll"), "steps");
  EXPECT_EQ(limit_passed_by(repeated("fail pages 1 once\n", max_faults)), "none");
  EXPECT_EQ(limit_passed_by(repeated("fail pages 1 once\n", max_faults + 1)), "faults");
}

TEST(Limits, WorkIsCyclesTimesWhatIsLive) {
  const std::string live =
      "heap limit=1g initial-nursery=64m min-nursery=64m max-nursery=64m\n"
      "list r0 1m pair\n";
  const std::string cycles = repeated("major\n", 1000);
  EXPECT_EQ(limit_passed_by(live), "none");
  EXPECT_EQ(limit_passed_by(cycles + live), "none");
  EXPECT_EQ(limit_passed_by(live + cycles), "work");
  EXPECT_EQ(limit_passed_by(cycles + "thread\n" + live), "work");
}

TEST(Limits, AFinalizerCollectsTheHeapAsItIsWhenItRuns) {
  const std::string heap = "heap limit=1g initial-nursery=64m min-nursery=64m max-nursery=64m\n";
  const std::string finalizers = repeated("finalizer r0 major\n", 2000);
  const std::string live = "list r1 500k pair\n";
  EXPECT_EQ(limit_passed_by(heap + finalizers + live + "finalize"), "work");
  EXPECT_EQ(limit_passed_by(heap + finalizers + "finalize\n" + live), "none");
  EXPECT_EQ(limit_passed_by(heap + repeated("finalizer r0 major\n", 200) + live + "finalize"),
            "none");
  EXPECT_GT(work_of(heap + finalizers + live + "thread\nfinalize"), Seconds(1000));
}

TEST(Limits, ACycleInALoopMeetsWhatEarlierRoundsKept) {
  const std::string heap = "heap limit=1g initial-nursery=64m min-nursery=64m max-nursery=64m\n";
  EXPECT_EQ(limit_passed_by(heap + "repeat 2000\nmajor\nlist r0 250 pair\nend"), "work");
}

TEST(Limits, ASmallNurseryMeansManyCycles) {
  EXPECT_EQ(limit_passed_by("heap limit=1g\nlist r0 1m pair"), "work");
}

TEST(Limits, WhatIsKeptStopsAtTheHeapLimit) {
  EXPECT_EQ(limit_passed_by("list r0 16m pair"), "none");
  EXPECT_EQ(limit_passed_by("garbage 16m wide"), "work");
}

TEST(Limits, FillStopsAtTheLongestArray) {
  EXPECT_EQ(work_of("alloc r0 array 9\nfill r0 16m pair"),
            work_of("alloc r0 array 9\nfill r0 9 pair"));
}

TEST(Limits, LargeObjectsChargeWholeBlocks) {
  EXPECT_GT(work_of("heap large-object=64\ngarbage 10k record"), 5 * work_of("garbage 10k record"));
}

TEST(Limits, FillingABigNurseryIsWork) {
  EXPECT_EQ(limit_passed_by("heap limit=64g max-nursery=32g\nfill-nursery"), "work");
}

TEST(Limits, SlotsOffTheHeapTakeMemory) {
  EXPECT_EQ(limit_passed_by("list r0 100 foreign 16m", {Seconds(1e9), max_cost.memory_bytes}),
            "memory");
}

TEST(Limits, ABudgetMayBeSmaller) {
  EXPECT_EQ(limit_passed_by("stall\nstall"), "none");
  EXPECT_EQ(limit_passed_by("stall\nstall", {Seconds(0.003), max_cost.memory_bytes}), "work");
}

}  // namespace
}  // namespace midden::repro
