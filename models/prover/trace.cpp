#include "models/prover/trace.h"

#include <algorithm>

namespace midden::models {

std::uint64_t value_of(const Bindings& bindings, std::string_view name) {
  const auto found = std::ranges::find(bindings, name, &Binding::name);
  if (found == bindings.end()) throw std::logic_error(fmt::format("the trace has no {}", name));
  return found->value;
}

std::vector<std::string> describe(const Trace& trace) {
  constexpr std::size_t width = 92;
  std::vector<std::string> lines;
  // Adds the heading and then the bindings, wrapping onto more lines as needed.
  const auto add = [&](const std::string& heading, const Bindings& bindings) {
    lines.push_back(heading);
    for (const Binding& binding : bindings) {
      const std::string word = fmt::format(" {}={}", binding.name, binding.text);
      if (lines.back().size() + word.size() > width) lines.emplace_back("        ");
      lines.back() += word;
    }
  };

  if (!trace.parameters.empty()) add("given", trace.parameters);
  for (std::size_t number = 1; const TraceStep& step : trace.steps) {
    add(fmt::format("{:2}. {}", number++, step.name), step.arguments);
    if (!step.changes.empty()) add("      ->", step.changes);
  }
  return lines;
}

}  // namespace midden::models
