#include "lox/scanner.h"

#include <algorithm>
#include <array>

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

}  // namespace

Token Scanner::next() {
  skip_blanks_and_comments();
  if (rest_.empty()) return take(TokenKind::end, 0);
  const char first = rest_.front();
  if (first == '"') return scan_string();
  if (is_digit(first)) return scan_number();
  if (is_word_part(first)) return scan_word();
  if (is_one_of(first, "!=<>"))
    return take(TokenKind::symbol, rest_.substr(1).starts_with('=') ? 2 : 1);
  if (is_one_of(first, "(){},.;+-*/")) return take(TokenKind::symbol, 1);
  take(TokenKind::error, end_of_run(1, continues_utf8));
  return {TokenKind::error, "Unexpected character.", line_};
}

void Scanner::skip_blanks_and_comments() {
  while (true) {
    take(TokenKind::end, end_of_run(0, is_blank));
    if (!rest_.starts_with("//")) return;
    take(TokenKind::end, std::min(rest_.find('\n'), rest_.size()));
  }
}

Token Scanner::scan_string() {
  const std::size_t closing_quote = rest_.find('"', 1);
  if (closing_quote != std::string_view::npos) return take(TokenKind::string, closing_quote + 1);
  take(TokenKind::error, rest_.size());
  return {TokenKind::error, "Unterminated string.", line_};
}

Token Scanner::scan_number() {
  const std::size_t whole = end_of_run(0, is_digit);
  const bool has_fraction =
      rest_.size() > whole + 1 && rest_[whole] == '.' && is_digit(rest_[whole + 1]);
  return take(TokenKind::number, has_fraction ? end_of_run(whole + 1, is_digit) : whole);
}

Token Scanner::scan_word() {
  const std::size_t length = end_of_run(0, is_word_part);
  const bool is_keyword = std::ranges::binary_search(keywords, rest_.substr(0, length));
  return take(is_keyword ? TokenKind::symbol : TokenKind::identifier, length);
}

std::size_t Scanner::end_of_run(std::size_t from, bool (*belongs)(char)) const {
  while (from != rest_.size() && belongs(rest_[from])) ++from;
  return from;
}

Token Scanner::take(TokenKind kind, std::size_t length) {
  const std::string_view text = rest_.substr(0, length);
  rest_.remove_prefix(length);
  line_ += static_cast<int>(std::ranges::count(text, '\n'));
  return {kind, text, line_};
}

}  // namespace lox
