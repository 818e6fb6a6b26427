// A trace is one run of a system from its initial state, with the values that Z3 chose for it.

#pragma once

#include "models/prover/system.h"

namespace midden::models {

// The value of one Symbol.
struct Binding {
  std::string name;
  std::string text;
  std::uint64_t value = 0;  // zero if the value does not fit in 64 bits
};

using Bindings = std::vector<Binding>;

// Throws std::logic_error if no binding has the name.
std::uint64_t value_of(const Bindings& bindings, std::string_view name);

struct TraceStep {
  std::string name;
  Bindings arguments{};
  Bindings changes{};  // the new values of the variables that the step changed
};

struct Trace {
  Bindings parameters;
  std::vector<TraceStep> steps;
};

// Returns the trace as lines of text, without newlines.
std::vector<std::string> describe(const Trace& trace);

}  // namespace midden::models
