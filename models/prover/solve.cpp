#include "models/prover/solve.h"

#include <new>

namespace midden::models {
namespace {

// In Z3's own units. The hardest question here takes about a fifth of it.
constexpr unsigned work_limit = 10'000'000;

bool is_finite(const z3::expr& formula) {
  z3::goal goal(z3_context());
  goal.add(formula);
  return z3::probe(z3_context(), "is-qfbv")(goal) != 0;
}

z3::solver solver_for(const z3::expr& formula) {
  z3::context& context = z3_context();
  if (!is_finite(formula)) return {context, z3::solver::simple()};
  return (z3::tactic(context, "simplify") & z3::tactic(context, "bit-blast") &
          z3::tactic(context, "sat"))
      .mk_solver();
}

}  // namespace

Solution solve(const z3::expr& formula) {
  z3::solver solver = solver_for(formula);
  z3::params params(z3_context());
  params.set("rlimit", work_limit);
  params.set("ctrl_c", false);
  solver.set(params);
  solver.add(formula);
  const z3::check_result answer = solver.check();
  // Z3 swallows some of its failures to allocate, which say nothing of the claim.
  if (answer == z3::unknown && solver.reason_unknown().find("memory") != std::string::npos) {
    throw std::bad_alloc();
  }
  return {answer, answer == z3::sat ? std::optional(solver.get_model()) : std::nullopt};
}

}  // namespace midden::models
