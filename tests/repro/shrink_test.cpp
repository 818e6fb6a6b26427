#include "repro/minimize/shrink.h"

#include <algorithm>
#include <set>

#include "repro/minimize/requirements.h"
#include "repro/scenario/limits.h"
#include "repro/scenario/text.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

// Shrinks, and holds the search to its promises about what it asks.
Scenario shrunk(const std::string& body, const Predicate& fails, Flavour flavour = Flavour::checked,
                std::size_t max_questions = 2000) {
  EXPECT_TRUE(fails(scenario_of(body)));
  std::set<std::string> asked;
  const auto checked = [&](const Scenario& candidate) {
    const std::string text = print_scenario(candidate);
    EXPECT_TRUE(asked.insert(text).second) << "asked twice: " << text;
    EXPECT_EQ(std::get<ParsedScenario>(parse_scenario(text)).scenario, candidate);
    EXPECT_FALSE(exceeded_limit(candidate)) << text;
    return fails(candidate);
  };
  Scenario result = shrink(scenario_of(body), checked, flavour);
  EXPECT_LE(asked.size(), max_questions);
  return result;
}

std::size_t count_of(const Scenario& scenario, Op op) {
  std::size_t count = 0;
  for (const Steps& steps : scenario.threads) {
    count += static_cast<std::size_t>(std::ranges::count(steps, op, &Step::op));
  }
  return count;
}

bool any_step(const Scenario& scenario, const std::function<bool(const Step&)>& test) {
  return std::ranges::any_of(scenario.threads,
                             [&](const Steps& steps) { return std::ranges::any_of(steps, test); });
}

// A model of a bug: an ID is lost when a cycle comes while a root holds an object that has one.
// The nursery holds 16 KiB.
bool loses_an_id(const Scenario& scenario) {
  std::vector<Root> objects;
  std::uint64_t bytes = 0;
  bool has_id = false;
  for (const Step& step : scenario.threads.at(0)) {
    if (step.op == Op::alloc) bytes += heap_bytes_of(step.shape, step.length);
    if (step.op == Op::garbage) bytes += step.count * heap_bytes_of(step.shape, step.length);
    if (step.op == Op::minor || step.op == Op::fill_nursery || bytes > 16384) {
      if (has_id) return true;
      bytes = 0;
    }
    const bool from_object = std::ranges::count(objects, step.from) > 0;
    if (step.op == Op::alloc || (step.op == Op::move && from_object)) objects.push_back(step.to);
    has_id = has_id || (step.op == Op::id && from_object);
  }
  return false;
}

TEST(Shrink, FindsThreeStepsAmongAThousandInFewRuns) {
  std::string body;
  for (int i = 0; i < 1000; ++i) body += i % 400 == 7 ? "walk\n" : "poll\n";
  const auto fails = [](const Scenario& s) { return count_of(s, Op::walk) == 3; };
  EXPECT_EQ(shrunk(body, fails, Flavour::checked, 100), scenario_of("walk\nwalk\nwalk"));
}

TEST(Shrink, DeletesStepsThatOnlyGoTogether) {
  const auto fails = [](const Scenario& s) {
    return count_of(s, Op::walk) == 2 && count_of(s, Op::forbid) == count_of(s, Op::allow);
  };
  EXPECT_EQ(shrunk("forbid\nwalk\nwalk\nallow", fails), scenario_of("walk\nwalk"));
}

TEST(Shrink, MakesRootsShapesAndCyclesPlain) {
  EXPECT_EQ(shrunk("alloc pin5 table 9\nmove stack2 pin5\nmove global3 stack2\nid global3\n"
                   "fill-nursery",
                   loses_an_id),
            scenario_of("alloc r0 leaf\nid r0\nminor"));
}

TEST(Shrink, ReplacesWhatFillsTheNurseryByAMinor) {
  std::string body = "garbage 25 wide\nalloc r1 pair\nid r1\n";
  for (int i = 0; i < 7; ++i) body += "alloc r2 wide\n";
  EXPECT_EQ(shrunk(body, loses_an_id), scenario_of("alloc r0 leaf\nid r0\nminor"));
}

TEST(Shrink, FindsTheEdgeOfASize) {
  const auto fails = [](const Scenario& s) {
    return any_step(s,
                    [](const Step& step) { return heap_bytes_of(step.shape, step.length) > 2048; });
  };
  EXPECT_EQ(shrunk("list handle2 3 table 999", fails), scenario_of("alloc r0 array 254"));
}

TEST(Shrink, KeepsOnlyTheSettingsAndFaultsThatMatter) {
  const auto fails = [](const Scenario& s) {
    return s.heap.heap_limit_bytes < 100'000 && s.heap.block_bytes >= 8192 &&
           std::ranges::any_of(
               s.faults,
               [](const Fault& fault) {
                 return fault.resource == Resource::scratch && fault.nth >= 5;
               });
  };
  EXPECT_EQ(shrunk("heap block=16k limit=64k tenuring-age=7 encoding=low-bit\n"
                   "schedule seed=5 change-period=9\n"
                   "fail pages 2 once\nfail scratch 40 onward\npoll @3",
                   fails),
            scenario_of("heap block=8k limit=97k\nfail scratch 5 once\nthread"));
}

TEST(Shrink, MovesAFaultWithTheStepsBeforeIt) {
  // Each step makes one request, and the walk's must fail.
  const auto fails = [](const Scenario& s) {
    const Steps& steps = s.threads.at(0);
    return !s.faults.empty() && s.faults[0].nth <= steps.size() &&
           steps[s.faults[0].nth - 1].op == Op::walk;
  };
  EXPECT_EQ(shrunk("fail pages 4 once\npoll\npoll\npoll\nwalk", fails),
            scenario_of("fail pages 1 once\nwalk"));
}

TEST(Shrink, DropsAndMergesThreads) {
  const auto fails = [](const Scenario& s) {
    return count_of(s, Op::walk) == 1 && count_of(s, Op::finalize) == 1;
  };
  const Scenario result = shrunk("thread\nwalk\nthread\npoll\nthread\nfinalize", fails);
  EXPECT_EQ(result.threads.size(), 1);
  EXPECT_EQ(step_count(result), 2);
}

// A model of a race: some thread must give way at switch point 3 of a walk while another has a
// step to run. The random change points do that for just one length of scenario.
bool races(const Scenario& s) {
  const bool by_luck = s.schedule.change_period != 0 && step_count(s) == 5;
  return s.threads.size() > 1 && std::ranges::none_of(s.threads, &Steps::empty) &&
         any_step(s, [&](const Step& step) {
           return step.op == Op::walk && (by_luck || (step.preemptions & 8U) != 0);
         });
}

constexpr const char* lucky_race =
    "schedule seed=99 change-period=7\nthread\npoll\nwalk\npoll\nthread\npoll\npoll";

TEST(Shrink, TurnsALuckySeedIntoOnePreemption) {
  const Scenario result = shrunk(lucky_race, races);
  EXPECT_EQ(result.schedule, Schedule{});
  EXPECT_EQ(step_count(result), 2);
  EXPECT_TRUE(says(print_scenario(result), "  walk @3\n"));
  EXPECT_TRUE(says(print_scenario(result), "  poll\n"));
}

TEST(Shrink, InventsNoScheduleForRealThreads) {
  EXPECT_EQ(step_count(shrunk(lucky_race, races, Flavour::tsan)), 5);
}

TEST(Shrink, ShiftsAPreemptionWhenADeletionMovesIt) {
  // A thread's first step has two more switch points, for attaching.
  const auto fails = [](const Scenario& s) {
    if (s.threads.size() < 2 || s.threads[0].empty()) return false;
    const Step& last = s.threads[0].back();
    return last.op == Op::walk && last.preemptions == (s.threads[0].size() == 1 ? 32U : 8U);
  };
  EXPECT_EQ(shrunk("thread\npoll\nwalk @3\nthread", fails), scenario_of("thread\nwalk @5\nthread"));
}

TEST(Requirements, PreferRareProbesAndShunWhatABugCouldCause) {
  ProbeCounts fired;
  for (const Probe probe :
       {Probe::minor, Probe::object_aged, Probe::slot_remembered, Probe::weak_cleared,
        Probe::out_of_memory, Probe::id_moved, Probe::attach_during_pause}) {
    fired[probe] = 1;
  }
  EXPECT_EQ(telling_probes(fired, Flavour::checked),
            (std::vector{Probe::attach_during_pause, Probe::id_moved, Probe::object_aged}));
  EXPECT_EQ(telling_probes(fired, Flavour::tsan),
            (std::vector{Probe::id_moved, Probe::object_aged, Probe::minor}));
}

}  // namespace
}  // namespace midden::repro
