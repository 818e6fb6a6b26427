#include "support/duration.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

namespace midden::inline support {
namespace {

using namespace std::chrono_literals;
using std::chrono::seconds;

struct Unit {
  char suffix;
  seconds length;
};

constexpr auto units = std::to_array<Unit>({{'d', 24h}, {'h', 1h}, {'m', 1min}, {'s', 1s}});

// Takes a number and its unit off the front of `text`.
std::optional<seconds> take_term(std::string_view& text) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end == text.end()) return std::nullopt;
  const auto* const unit = std::ranges::find(units, *end, &Unit::suffix);
  if (unit == units.end()) return std::nullopt;
  text = {end + 1, text.end()};
  return count * unit->length;
}

}  // namespace

std::optional<seconds> parse_duration(std::string_view text) {
  const bool is_bare_number = text.find_first_not_of("0123456789") == std::string_view::npos;
  const std::string terms = std::string(text) + (is_bare_number ? "s" : "");
  seconds total{};
  for (std::string_view rest = terms; !rest.empty();) {
    const std::optional<seconds> term = take_term(rest);
    if (!term || total + *term > max_duration) return std::nullopt;
    total += *term;
  }
  return total > 0s ? std::optional(total) : std::nullopt;
}

std::string print_duration(seconds duration) {
  std::string text;
  for (const Unit& unit : units) {
    if (duration < unit.length) continue;
    text += std::to_string(duration / unit.length) + unit.suffix;
    duration %= unit.length;
  }
  return text.empty() ? "0s" : text;
}

}  // namespace midden::inline support
