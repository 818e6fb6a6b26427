#include "fuzz/stress/reports.h"

#include <fmt/format.h>

#include <algorithm>

namespace midden::stress {

std::string with_own_lines(std::string errors) {
  for (std::size_t at = errors.find(report_marker, 1); at != std::string::npos;
       at = errors.find(report_marker, at + report_marker.size())) {
    if (errors[at - 1] != '\n') errors.insert(at, "\n");
  }
  return errors;
}

Lines report_starting(Lines lines, std::string_view headline) {
  const auto first = std::ranges::find_if(
      lines, [&](std::string_view line) { return line.starts_with(headline); });
  if (first == lines.end()) return {};
  return {first, std::find_if(first + 1, lines.end(),
                              [](std::string_view line) { return !line.starts_with(' '); })};
}

std::string joined(Lines lines) {
  return lines.empty() ? "" : fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace midden::stress
