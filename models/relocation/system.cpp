// Turns the protocol into a transition system, by taking each step once on symbolic values.

#include "models/relocation/facts.h"
#include "models/relocation/model.h"
#include "models/relocation/protocol.h"

namespace midden::models {
namespace {

// Returns the value of each variable. The unbounded system is never searched, so it needs none.
template <Universe universe>
std::vector<z3::expr> values_of(const SymbolicState<universe>& state) {
  std::vector<z3::expr> values;
  if constexpr (universe == Universe::small) {
    state.for_each_member(
        state, [&](const char* /*name*/, const auto& member) { member.append_terms_to(values); });
  }
  return values;
}

template <Universe universe>
System relocation_system(const std::vector<Rule>& waived) {
  using Steps = Protocol<SymbolicLogic<universe>>;
  using Formulas = RelocationFacts<universe>;

  const SymbolicState<universe> initial;
  System system{.initial = values_of(initial), .facts_initially = Formulas(initial).facts};
  SymbolicState<universe> before;
  before.for_each_member(
      before, [&](const char* name, auto& member) { member.make_unknown(name, system.variables); });
  system.facts = Formulas(before).facts;

  Steps::for_each_step([&]<class... Argument>(const char* name,
                                              void (Steps::*step)(const Argument&...),
                                              auto... names) {
    Steps steps({waived}, before);
    (steps.*step)(Argument::argument(names)...);
    system.transitions.push_back({name,
                                  {Argument::argument(names).as_symbol(names)...},
                                  steps.logic().guard.expr(),
                                  values_of(steps.state()),
                                  Formulas(steps.state()).facts});
  });
  return system;
}

}  // namespace

System unbounded_relocation_system() { return relocation_system<Universe::unbounded>({}); }

System small_relocation_system(const std::vector<Rule>& waived) {
  return relocation_system<Universe::small>(waived);
}

}  // namespace midden::models
