#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lox {

enum class TokenKind : std::uint8_t {
  symbol,  // punctuation, an operator or a keyword; its text tells which
  identifier,
  number,
  string,
  error,  // its text is the message
  end,
};

struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text;
  int line = 1;

  bool is(std::string_view symbol) const { return kind == TokenKind::symbol && text == symbol; }
};

class Scanner {
 public:
  explicit Scanner(std::string_view source) : rest_(source) {}

  Token next();

 private:
  void skip_blanks_and_comments();
  Token scan_string();
  Token scan_number();
  Token scan_word();
  // Returns the index of the first character, at or after `from`, that `belongs` rejects.
  std::size_t end_of_run(std::size_t from, bool (*belongs)(char)) const;
  Token take(TokenKind kind, std::size_t length);

  std::string_view rest_;
  int line_ = 1;
};

}  // namespace lox
