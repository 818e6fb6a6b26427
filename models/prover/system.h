// A transition system, as Z3 terms.

#pragma once

#include <z3++.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace midden::models {

// One for the process, as the code under proof makes numbers out of bare literals.
inline z3::context& z3_context() {
  static z3::context context;
  return context;
}

// An unknown that a trace shows.
struct Symbol {
  std::string name;
  z3::expr term;
  std::string (*print)(std::uint64_t) = nullptr;  // null: as a number
};

// Named statements about one state.
using Facts = std::map<std::string, z3::expr>;

struct Transition {
  std::string name;
  std::vector<Symbol> arguments;
  z3::expr guard;
  std::vector<z3::expr> next;  // parallel to System::variables
  Facts facts_after;

  // Requires that it has one of that name.
  const z3::expr& argument(std::string_view wanted) const {
    return std::ranges::find(arguments, wanted, &Symbol::name)->term;
  }
};

// Induction reads only the facts, so a system that is never searched needs no variables.
struct System {
  std::vector<Symbol> parameters;  // no step changes them
  z3::expr premises;
  std::vector<Symbol> variables;
  std::vector<z3::expr> initial;  // parallel to `variables`
  Facts facts_initially;
  Facts facts;
  std::vector<Transition> transitions;
};

}  // namespace midden::models
