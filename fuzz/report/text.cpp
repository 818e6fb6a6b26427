#include "fuzz/report/text.h"

#include <algorithm>

#include "support/duration.h"

namespace midden::fuzz {

std::string in_words(std::chrono::duration<double> time) {
  return print_duration(std::chrono::floor<std::chrono::seconds>(time));
}

std::string percent(std::size_t part, std::size_t whole) {
  const std::size_t per_mille = whole == 0 ? 0 : 1000 * part / whole;
  return fmt::format("{}.{}%", per_mille / 10, per_mille % 10);
}

std::string printable(std::string_view text) {
  std::string safe(text);
  for (std::size_t at = safe.find("\r\n"); at != std::string::npos; at = safe.find("\r\n", at)) {
    safe.erase(at, 1);
  }
  std::ranges::replace_if(
      safe, [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; }, '?');
  return safe;
}

std::string abridged(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  const std::size_t half = max_bytes / 2;
  return fmt::format("{}\n[{} bytes left out]\n{}", text.substr(0, half),
                     with_commas(text.size() - 2 * half), text.substr(text.size() - half));
}

}  // namespace midden::fuzz
