// The three results that a tool can come to, and how each is printed.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace midden::inline support {

// A run is vacuous if it found nothing wrong, but did not exercise what it was meant to test.
enum class Verdict : std::uint8_t { pass, fail, vacuous };

// The exit status for bad usage, bad input or a bad environment: there is no verdict.
inline constexpr int exit_no_verdict = 2;

constexpr int exit_status_of(Verdict verdict) {
  return std::array{0, 1, 3}.at(static_cast<std::size_t>(verdict));
}

constexpr std::string_view name_of(Verdict verdict) {
  return std::array{"pass", "fail", "vacuous"}.at(static_cast<std::size_t>(verdict));
}

// Returns the verdict in capitals, as the first word of a report.
constexpr std::string_view heading_of(Verdict verdict) {
  return std::array{"PASS", "FAIL", "VACUOUS"}.at(static_cast<std::size_t>(verdict));
}

// Combines the verdicts of two runs. A failure outweighs a vacuous run, which outweighs a pass.
constexpr Verdict worse_of(Verdict a, Verdict b) {
  return a == Verdict::fail || b == Verdict::pass ? a : b;
}

}  // namespace midden::inline support
