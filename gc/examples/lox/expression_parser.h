// Parses expressions by recursive descent, with precedence climbing for the binary operators. No
// expression contains a statement, so nothing here calls back into parser.cpp.

#pragma once

#include <string_view>

#include "lox/scopes.h"
#include "lox/token_stream.h"

namespace lox {

// The base of the Parser in parser.cpp. Any function may throw SyntaxError or TooDeep.
class ExpressionParser {
 public:
  ExpressionParser(std::string_view source, Program& program)
      : tokens_(source), program_(program) {}

 protected:
  const Expression* any_expression();
  // Parses `( expression )`. The arguments complete the error messages for a missing `(` or `)`.
  const Expression* parenthesised(std::string_view opens_after, std::string_view closes_after);

  // These two functions build a node without consuming a token.
  const Expression* read(const Token& name);
  const Expression* constant(Value value);

  TokenStream tokens_;
  Program& program_;
  Scopes scopes_{program_};

 private:
  const Expression* binary(int min_precedence);
  const Expression* unary();
  const Expression* primary();
  const Expression* super_access();
};

}  // namespace lox
