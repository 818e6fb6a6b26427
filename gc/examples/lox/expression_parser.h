// Parses expressions by recursive descent, with precedence climbing for the binary operators. No
// expression contains a statement, so nothing here calls back into parser.cpp.

#pragma once

#include <string_view>

#include "lox/program_builder.h"
#include "lox/scopes.h"
#include "lox/token_stream.h"

namespace lox {

// Any function may throw SyntaxError or TooDeep.
class ExpressionParser {
 public:
  ExpressionParser(TokenStream& tokens, ProgramBuilder& builder, Scopes& scopes)
      : tokens_(tokens), builder_(builder), scopes_(scopes) {}

  const Expression* parse();
  // Parses `( expression )`. The arguments complete the error messages for a missing `(` or `)`.
  const Expression* parenthesised(std::string_view opens_after, std::string_view closes_after);

  // These two functions build a node without consuming a token.
  const Expression* read(const Token& name);
  const Expression* constant(Value value);

 private:
  const Expression* binary(int min_precedence);
  const Expression* unary();
  const Expression* primary();
  const Expression* super_access();

  TokenStream& tokens_;
  ProgramBuilder& builder_;
  Scopes& scopes_;
};

}  // namespace lox
