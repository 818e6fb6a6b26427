#include "models/prover/search.h"

#include <fmt/format.h>

#include "models/prover/solve.h"

namespace midden::models {
namespace {

Binding evaluate(const z3::model& model, const Symbol& symbol, const z3::expr& term) {
  const z3::expr value = model.eval(term, true);
  if (value.is_bool()) {
    return {symbol.name, value.is_true() ? "yes" : "no", value.is_true() ? 1U : 0U};
  }
  std::uint64_t number = 0;
  const bool fits = value.is_numeral_u64(number);
  return {symbol.name,
          fits && symbol.print != nullptr ? symbol.print(number) : value.get_decimal_string(0),
          number};
}

// All runs of one length, as a formula.
class Runs {
 public:
  explicit Runs(const System& system)
      : system_(system), formula_(system.premises), states_{system.initial} {}

  // Each variable's next value is a term, and not a new unknown, so Z3 never sees the ones on which
  // the question does not depend.
  void lengthen() {
    const z3::expr chosen = at_place(z3_context().bv_const("step", choice_bits), choices_.size());
    z3::expr_vector enabled(z3_context());
    std::vector<z3::expr> next = states_.back();
    for (std::size_t index = 0; index != system_.transitions.size(); ++index) {
      const Transition& step = system_.transitions[index];
      const z3::expr taken = chosen == static_cast<int>(index);
      enabled.push_back(taken && at_end(step.guard, step.arguments));
      for (std::size_t i = 0; i != next.size(); ++i) {
        if (!z3::eq(step.next[i], system_.variables[i].term))
          next[i] = z3::ite(taken, at_end(step.next[i], step.arguments), next[i]);
      }
    }
    formula_ = formula_ && z3::mk_or(enabled);
    choices_.push_back(chosen);
    states_.push_back(std::move(next));
  }

  z3::expr at_end(z3::expr term, const std::vector<Symbol>& arguments = {}) const {
    z3::expr_vector from(z3_context());
    z3::expr_vector to(z3_context());
    for (const Symbol& variable : system_.variables) from.push_back(variable.term);
    for (const z3::expr& value : states_.back()) to.push_back(value);
    for (const Symbol& argument : arguments) {
      from.push_back(argument.term);
      to.push_back(at_place(argument.term, choices_.size()));
    }
    return term.substitute(from, to);
  }

  z3::expr ends_with_one_of(const StepNames& names) const {
    z3::expr_vector any(z3_context());
    for (std::size_t index = 0; index != system_.transitions.size(); ++index) {
      if (names.contains(system_.transitions[index].name))
        any.push_back(choices_.back() == static_cast<int>(index));
    }
    return z3::mk_or(any);
  }

  Solution solve_for(const z3::expr& goal) const { return solve(formula_ && goal); }

  Trace read(const z3::model& model) const {
    Trace trace;
    for (const Symbol& parameter : system_.parameters) {
      trace.parameters.push_back(evaluate(model, parameter, parameter.term));
    }
    for (std::size_t place = 0; place != choices_.size(); ++place) {
      trace.steps.push_back(read_step(model, place));
    }
    return trace;
  }

  const Transition& taken_at(const z3::model& model, std::size_t place) const {
    return system_.transitions.at(model.eval(choices_[place], true).get_numeral_uint());
  }

 private:
  static constexpr unsigned choice_bits = 6;

  // The unknown's namesake at one place in the run.
  static z3::expr at_place(const z3::expr& unknown, std::size_t place) {
    const std::string name = fmt::format("{}@{}", unknown.decl().name().str(), place);
    return z3_context().constant(name.c_str(), unknown.get_sort());
  }

  TraceStep read_step(const z3::model& model, std::size_t place) const {
    const Transition& taken = taken_at(model, place);
    TraceStep step{taken.name, {}, {}};
    for (const Symbol& argument : taken.arguments) {
      step.arguments.push_back(evaluate(model, argument, at_place(argument.term, place)));
    }
    for (std::size_t i = 0; i != system_.variables.size(); ++i) {
      const Symbol& variable = system_.variables[i];
      Binding after = evaluate(model, variable, states_[place + 1][i]);
      if (after.text != evaluate(model, variable, states_[place][i]).text)
        step.changes.push_back(std::move(after));
    }
    return step;
  }

  const System& system_;
  z3::expr formula_;
  std::vector<std::vector<z3::expr>> states_;
  std::vector<z3::expr>
      choices_;  // indexes into system_.transitions, between each state and the next
};

}  // namespace

std::optional<Trace> find_violation(const System& system, const std::string& fact,
                                    std::size_t max_steps) {
  Runs runs(system);
  for (std::size_t length = 0;; ++length) {
    const auto [answer, model] = runs.solve_for(!runs.at_end(system.facts.at(fact)));
    if (model) return runs.read(*model);
    // A longer run would only be harder.
    if (answer == z3::unknown || length == max_steps) return std::nullopt;
    runs.lengthen();
  }
}

StepNames find_unreachable(const System& system, std::size_t max_steps) {
  StepNames unseen;
  for (const Transition& transition : system.transitions) {
    unseen.insert(transition.name);
  }
  Runs runs(system);
  for (std::size_t length = 0; length != max_steps && !unseen.empty(); ++length) {
    runs.lengthen();
    while (const auto model = runs.solve_for(runs.ends_with_one_of(unseen)).model) {
      unseen.erase(runs.taken_at(*model, length).name);
    }
  }
  return unseen;
}

}  // namespace midden::models
