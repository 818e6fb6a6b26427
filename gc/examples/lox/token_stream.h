// The parser's view of the source: one token of lookahead, and the errors so far.

#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "lox/scanner.h"
#include "lox/stack_guard.h"

namespace lox {

// Thrown to abandon a declaration, after its error has been recorded.
struct SyntaxError {};
// Thrown to abandon the whole parse when nesting is too deep, because recovery would hit the same
// limit again.
struct TooDeep {};

class TokenStream {
 public:
  explicit TokenStream(std::string_view source) : tokens_(scan(source)) { advance(); }

  const Token& peek() const { return next_; }
  const Token& previous() const { return previous_; }
  bool at_end() const { return next_.kind == TokenKind::end; }

  Token advance();
  bool accept(std::string_view symbol);
  // `what` ends the message: "Expect ';' after value.", "Expect variable name."
  void expect(std::string_view symbol, std::string_view what);
  Token expect_identifier(std::string_view what);
  // Parses a list up to and including its closing parenthesis, and returns the number of items.
  std::size_t comma_separated(const std::string& items, const std::function<void()>& parse_item);

  // Throws TooDeep if the stack is running out. Every recursive rule calls this.
  void check_depth() const;

  void report(const Token& at, std::string_view message);
  [[noreturn]] void fail(const Token& at, std::string_view message);
  // After a SyntaxError, skips to what looks like the start of a statement.
  void resynchronise();

  const std::vector<std::string>& errors() const { return errors_; }

 private:
  std::vector<Token> tokens_;
  std::size_t taken_ = 0;
  StackGuard stack_guard_;
  Token previous_;
  Token next_;
  std::vector<std::string> errors_;
};

}  // namespace lox
