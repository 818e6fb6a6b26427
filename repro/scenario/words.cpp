#include "repro/scenario/words.h"

#include <fmt/core.h>

#include <charconv>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace midden::repro {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::size_t max_quoted_bytes = 40;

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_punctuation(char c) { return c == '=' || c == '@' || c == ',' || c == '/'; }

// Removes and returns the text up to the first character that passes the test.
template <class Test>
std::string_view take_until(std::string_view& text, Test test) {
  const std::string_view taken(text.begin(), std::ranges::find_if(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<unsigned> shift_of(std::string_view suffix) {
  if (suffix.empty()) return 0;
  if (spells(suffix, "k")) return 10;
  if (spells(suffix, "m")) return 20;
  if (spells(suffix, "g")) return 30;
  return std::nullopt;
}

std::size_t edit_distance(std::string_view word, std::string_view name) {
  std::vector<std::size_t> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : word) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (to_lower(letter) == name[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

Lines::Lines(std::string_view text) : rest_(text) {
  if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
}

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  ++number_;
  const std::string_view line = take_until(rest_, [](char c) { return is_line_end(c); });
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
  return line.substr(0, line.find('#'));
}

std::string_view Words::next() {
  take_until(rest_, [](char c) { return !is_blank(c); });
  if (rest_.empty() || !is_punctuation(rest_.front())) {
    return take_until(rest_, [](char c) { return is_blank(c) || is_punctuation(c); });
  }
  const std::string_view mark = rest_.substr(0, 1);
  rest_.remove_prefix(1);
  return mark;
}

bool Words::accept(std::string_view name) {
  Words after = *this;
  if (!spells(after.next(), name)) return false;
  *this = after;
  return true;
}

std::optional<std::uint64_t> parse_number(std::string_view word) {
  const char* const end = std::to_address(word.end());
  std::uint64_t value = 0;
  const auto [suffix, error] = std::from_chars(std::to_address(word.begin()), end, value);
  const std::optional<unsigned> shift = shift_of({suffix, end});
  if (error != std::errc{} || !shift) return std::nullopt;
  if (value > std::numeric_limits<std::uint64_t>::max() >> *shift) return std::nullopt;
  return value << *shift;
}

std::string quote_word(std::string_view word) {
  std::string text = "'";
  for (const char c : word.substr(0, max_quoted_bytes)) {
    if (c >= ' ' && c <= '~') {
      text += c;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
  }
  return text + (word.size() > max_quoted_bytes ? "...'" : "'");
}

std::optional<std::string_view> nearest_name(std::string_view word,
                                             std::span<const std::string_view> names) {
  if (word.size() > max_quoted_bytes) return std::nullopt;
  std::optional<std::string_view> nearest;
  std::size_t least = 1 + (word.size() + 1) / 3;
  for (const std::string_view name : names) {
    if (const std::size_t distance = edit_distance(word, name); distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

}  // namespace midden::repro
