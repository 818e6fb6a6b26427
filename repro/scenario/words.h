// The lexical layer of scenario text: lines, words, names and numbers.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace midden::repro {

// The lines of a text, without its byte-order mark, comments and line ends (LF, CRLF or CR).
class Lines {
 public:
  explicit Lines(std::string_view text);

  std::optional<std::string_view> next();
  // Of the line last given, from 1.
  std::uint32_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::uint32_t number_ = 0;
};

// The words of a line. Blanks separate them; `=`, `@`, `,` and `/` are words in themselves.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(line) {}

  // Empty at the end of the line.
  std::string_view next();
  std::string_view peek() const { return Words(*this).next(); }
  // Takes the next word if it is this one.
  bool accept(std::string_view name);

 private:
  std::string_view rest_;
};

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c; }

// Whether a word is `name`, in any letter case. Names are in lower case.
constexpr bool spells(std::string_view word, std::string_view name) {
  return std::ranges::equal(word, name, {}, to_lower);
}

// The index of the row of a table whose name the word spells.
template <class Table, class NameOf = std::identity>
std::optional<std::size_t> find_name(std::string_view word, const Table& table,
                                     NameOf name_of = {}) {
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (spells(word, std::invoke(name_of, table[i]))) return i;
  }
  return std::nullopt;
}

// Decimal digits, then perhaps k, m or g for a power of 1024. Null if it is neither, or overflows.
std::optional<std::uint64_t> parse_number(std::string_view word);

// For a message: quoted, cut short, and with anything but printable ASCII escaped.
std::string quote_word(std::string_view word);

// The name that a slip of the fingers could have turned into this word, if there is one.
std::optional<std::string_view> nearest_name(std::string_view word,
                                             std::span<const std::string_view> names);

}  // namespace midden::repro
