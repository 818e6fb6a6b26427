#include "models/prover/induction.h"

#include "models/prover/solve.h"

namespace midden::models {
namespace {

z3::expr all_of(const Facts& facts, const FactNames& names) {
  z3::expr_vector chosen(z3_context());
  for (const std::string& name : names) chosen.push_back(facts.at(name));
  return z3::mk_and(chosen);
}

// Returns nothing if `given` implies `goal`, and otherwise a message about the fact `name`.
std::optional<std::string> find_gap(const z3::expr& given, const z3::expr& goal,
                                    const std::string& name, const std::string& where) {
  const z3::check_result answer = solve(given && !goal).answer;
  if (answer == z3::unsat) return std::nullopt;
  return fmt::format("{} {} {}", answer == z3::sat ? "induction fails for" : "Z3 cannot decide",
                     name, where);
}

}  // namespace

std::optional<std::string> find_gap_in_induction(const System& system, const FactNames& goals,
                                                 const FactNames& known) {
  const z3::expr hypothesis =
      system.premises && all_of(system.facts, goals) && all_of(system.facts, known);
  for (const std::string& goal : goals) {
    // A goal that follows directly from the known facts needs no induction, which is much slower.
    const z3::expr given = system.premises && all_of(system.facts, known);
    if (!known.empty() && solve(given && !system.facts.at(goal)).answer == z3::unsat) continue;
    if (auto gap = find_gap(system.premises, system.facts_initially.at(goal), goal, "at the start"))
      return gap;
    for (const Transition& step : system.transitions) {
      const z3::expr after = step.facts_after.at(goal);
      if (z3::eq(after, system.facts.at(goal))) continue;  // the step does not affect the goal
      if (auto gap = find_gap(hypothesis && step.guard, after, goal, "after " + step.name))
        return gap;
    }
  }
  return std::nullopt;
}

}  // namespace midden::models
