#include "models/prover/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace midden::models {
namespace {

// Adds the bindings to the last line, and goes on to new ones as each fills.
void append_wrapped(std::vector<std::string>& lines, const Bindings& bindings) {
  constexpr std::size_t width = 92;
  for (const Binding& binding : bindings) {
    const std::string word = fmt::format(" {}={}", binding.name, binding.text);
    if (lines.back().size() + word.size() > width) lines.emplace_back("        ");
    lines.back() += word;
  }
}

}  // namespace

std::uint64_t value_of(const Bindings& bindings, std::string_view name) {
  const auto found = std::ranges::find(bindings, name, &Binding::name);
  if (found == bindings.end()) throw std::logic_error(fmt::format("the trace has no {}", name));
  return found->value;
}

std::vector<std::string> describe(const Trace& trace) {
  std::vector<std::string> lines;
  if (!trace.parameters.empty()) {
    lines.emplace_back("given");
    append_wrapped(lines, trace.parameters);
  }
  std::size_t number = 0;
  for (const TraceStep& step : trace.steps) {
    lines.push_back(fmt::format("{:2}. {}", ++number, step.name));
    append_wrapped(lines, step.arguments);
    if (step.changes.empty()) continue;
    lines.emplace_back("      ->");
    append_wrapped(lines, step.changes);
  }
  return lines;
}

}  // namespace midden::models
