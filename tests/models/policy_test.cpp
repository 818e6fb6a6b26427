// Checks that the policy model agrees with the real collector.

#include <gtest/gtest.h>

#include "midden/heap.h"
#include "models/policy/model.h"
#include "models/prover/search.h"
#include "models/prover/solve.h"
#include "repro/launch/launcher.h"

namespace midden::models {
namespace {

z3::expr variable(const char* name) { return unknown(name).value(); }

bool heap_accepts(const Config& config) {
  try {
    const Heap heap(config);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

TEST(PolicyPremises, LeaveOutOnlyWhatAHeapRefuses) {
  struct Edge {
    const char* name;
    std::size_t Config::* field;
    std::size_t beyond;
  };
  constexpr std::size_t too_big = Config::max_heap_bytes + 1;
  const System system = policy_system();
  const auto allows = [&](const char* name, std::size_t value) {
    return solve(system.premises && variable(name) == z3_context().int_val(value)).answer ==
           z3::sat;
  };
  for (const auto& [name, field, beyond] : std::to_array<Edge>({
           {"capacity", &Config::heap_limit_bytes, too_big},
           {"initial_nursery", &Config::initial_nursery_bytes, too_big},
           {"min_nursery", &Config::min_nursery_bytes, too_big},
           {"max_nursery", &Config::max_nursery_bytes, too_big},
           {"untraced_budget", &Config::untraced_budget_bytes, too_big},
           {"dead_budget", &Config::dead_budget_bytes, too_big},
           {"old_growth_percent", &Config::old_growth_percent, max_old_growth_percent + 1},
           {"in_place_percent", &Config::in_place_percent, max_in_place_percent + 1},
       })) {
    SCOPED_TRACE(name);
    EXPECT_TRUE(allows(name, beyond - 1));
    EXPECT_FALSE(allows(name, beyond));
    Config config{.read_environment = false};
    EXPECT_TRUE(heap_accepts(config));
    config.*field = beyond;
    EXPECT_FALSE(heap_accepts(config));
  }
}

// Asks Z3 for a run of the sound policy that reaches the goal, and replays it on the real
// collector. Returns the probes that fired.
ProbeCounts probes_on_the_way_to(const z3::expr& goal) {
  ReplayableSystem replayable = replayable_part_of(policy_system());
  replayable.system.facts.emplace("goal is missed", !goal);
  const std::optional<Trace> trace = find_violation(replayable.system, "goal is missed", 6);
  if (!trace) throw std::runtime_error("no run reaches the goal");
  const repro::Outcome outcome =
      repro::Launcher(MIDDEN_LIBEXEC_DIR).launch(replayable.scenario_for(*trace)).outcome;
  EXPECT_EQ(outcome.verdict(), Verdict::pass);
  return outcome.probes;
}

TEST(ReplayableRun, SpendsTheUntracedBudgetToItsLastByte) {
  const ProbeCounts probes =
      probes_on_the_way_to(variable("promoted_untraced") == 8192 &&
                           variable("untraced_budget") == 8192 && variable("old") == 8192);
  EXPECT_EQ(probes[Probe::promoted_untraced], 2);
}

TEST(ReplayableRun, SpendsTheDeadBudgetToItsLastByte) {
  const ProbeCounts probes =
      probes_on_the_way_to(variable("promoted_dead") == 640 && variable("dead_budget") == 640);
  EXPECT_EQ(probes[Probe::promoted_traced], 1);
  EXPECT_EQ(probes[Probe::dead_budget_spent], 1);
}

TEST(ReplayableRun, BringsAMajorDueAtTheVeryByte) {
  const auto majors_when_short_by = [](std::uint64_t bytes) {
    const auto is_due_after = [](const Number& more) {
      PolicyState state;
      state.external = state.external + more;
      return state.major_is_due(Configuration{}.pacing);
    };
    const z3::expr just_then = is_due_after(bytes) && !is_due_after(Number{bytes} - 1);
    return probes_on_the_way_to(just_then && variable("min_old_growth") == 5000 &&
                                variable("ever_reclaimed") > 0 &&
                                variable("old") == 0)[Probe::major];
  };
  EXPECT_EQ(majors_when_short_by(1), 0);
  EXPECT_EQ(majors_when_short_by(0), 1);
}

}  // namespace
}  // namespace midden::models
