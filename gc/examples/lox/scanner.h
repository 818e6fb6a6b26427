#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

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

// Splits a program into its tokens, of which the last is TokenKind::end.
std::vector<Token> scan(std::string_view source);

}  // namespace lox
