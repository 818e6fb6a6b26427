#include "lox/scanner.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lox {
namespace {

constexpr auto keywords = std::to_array<std::string_view>(
    {"and", "class", "else", "false", "for", "fun", "if", "nil", "or", "print", "return", "super",
     "this", "true", "var", "while"});

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_part(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n'; }
bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool continues_utf8(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }

// Returns the index of the first character, at or after `from`, that `belongs` rejects.
std::size_t end_of_run(std::string_view text, std::size_t from, bool (*belongs)(char)) {
  while (from != text.size() && belongs(text[from])) ++from;
  return from;
}

// Returns the length of the blanks and comments at the start of `rest`.
std::size_t gap_length(std::string_view rest) {
  std::size_t end = end_of_run(rest, 0, is_blank);
  while (rest.substr(end).starts_with("//"))
    end = end_of_run(rest, std::min(rest.find('\n', end), rest.size()), is_blank);
  return end;
}

// Returns the kind and the length of the token at the start of `rest`.
std::pair<TokenKind, std::size_t> first_token(std::string_view rest) {
  using enum TokenKind;
  if (rest.empty()) return {end, 0};
  if (rest[0] == '"') {
    const std::size_t closing = rest.find('"', 1);
    return closing != std::string_view::npos ? std::pair(string, closing + 1)
                                             : std::pair(error, rest.size());
  }
  if (const std::size_t whole = end_of_run(rest, 0, is_digit)) {
    const bool has_fraction =
        rest.size() > whole + 1 && rest[whole] == '.' && is_digit(rest[whole + 1]);
    return {number, has_fraction ? end_of_run(rest, whole + 1, is_digit) : whole};
  }
  if (const std::size_t word = end_of_run(rest, 0, is_word_part))
    return {std::ranges::binary_search(keywords, rest.substr(0, word)) ? symbol : identifier, word};
  if (is_one_of(rest[0], "!=<>")) return {symbol, rest.substr(1).starts_with('=') ? 2 : 1};
  if (is_one_of(rest[0], "(){},.;+-*/")) return {symbol, 1};
  return {error, end_of_run(rest, 1, continues_utf8)};
}

}  // namespace

std::vector<Token> scan(std::string_view source) {
  std::vector<Token> tokens;
  for (int line = 1; tokens.empty() || tokens.back().kind != TokenKind::end;) {
    const std::size_t gap = gap_length(source);
    const auto [kind, length] = first_token(source.substr(gap));
    line += static_cast<int>(std::ranges::count(source.substr(0, gap + length), '\n'));
    std::string_view text = source.substr(gap, length);
    if (kind == TokenKind::error)
      text = text[0] == '"' ? "Unterminated string." : "Unexpected character.";
    tokens.push_back({kind, text, line});
    source.remove_prefix(gap + length);
  }
  return tokens;
}

}  // namespace lox
