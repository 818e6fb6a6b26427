// A run of a model from its initial state.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace midden::models {

struct Binding {
  std::string name;
  std::string text;
  std::uint64_t value = 0;  // zero if it does not fit
};

using Bindings = std::vector<Binding>;

// Requires that the name is bound.
std::uint64_t value_of(const Bindings& bindings, std::string_view name);

struct TraceStep {
  std::string name;
  Bindings arguments;
  Bindings changes;  // the variables that it changed
};

struct Trace {
  Bindings parameters;
  std::vector<TraceStep> steps;
};

std::vector<std::string> describe(const Trace& trace);

}  // namespace midden::models
