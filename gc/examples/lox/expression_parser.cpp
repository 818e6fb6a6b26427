#include "lox/expression_parser.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

namespace lox {
namespace {

struct BinaryRule {
  std::string_view symbol;
  Operator op;
  int precedence;
};

constexpr auto binary_rules = std::to_array<BinaryRule>({
    {"or", Operator::logical_or, 1},
    {"and", Operator::logical_and, 2},
    {"==", Operator::equal, 3},
    {"!=", Operator::not_equal, 3},
    {"<", Operator::less, 4},
    {"<=", Operator::less_or_equal, 4},
    {">", Operator::greater, 4},
    {">=", Operator::greater_or_equal, 4},
    {"+", Operator::add, 5},
    {"-", Operator::subtract, 5},
    {"*", Operator::multiply, 6},
    {"/", Operator::divide, 6},
});

}  // namespace

const Expression* ExpressionParser::any_expression() {
  const Token first = tokens_.peek();
  const Expression* const target = binary(1);
  // `(a)` and `this` parse to a Read too, but cannot be assigned.
  const bool ends_in_name = tokens_.previous().kind == TokenKind::identifier;
  if (!tokens_.accept("=")) return target;
  const Token equals = tokens_.previous();
  const Expression* const value = any_expression();

  const auto* const form = ends_in_name ? &target->form : nullptr;
  if (const auto* const name = std::get_if<expression::Read>(form))
    return program_.add(first, expression::Assign{name->variable, value});
  if (const auto* const get = std::get_if<expression::Get>(form))
    return program_.add(equals, expression::Set{get->object, get->name, value});
  tokens_.report(equals, "Invalid assignment target.");
  return target;
}

const Expression* ExpressionParser::parenthesised(std::string_view opens_after,
                                                  std::string_view closes_after) {
  tokens_.expect("(", opens_after);
  const Expression* const value = any_expression();
  tokens_.expect(")", closes_after);
  return value;
}

const Expression* ExpressionParser::binary(int min_precedence) {
  const Expression* left = unary();
  while (true) {
    const auto* const rule = std::ranges::find_if(
        binary_rules,
        [this](const BinaryRule& candidate) { return tokens_.peek().is(candidate.symbol); });
    if (rule == binary_rules.end() || rule->precedence < min_precedence) return left;
    const Token symbol = tokens_.advance();
    left = program_.add(symbol, expression::Binary{rule->op, left, binary(rule->precedence + 1)});
  }
}

const Expression* ExpressionParser::unary() {
  tokens_.check_depth();
  const Token symbol = tokens_.peek();
  if (tokens_.accept("-")) return program_.add(symbol, expression::Negate{unary()});
  if (tokens_.accept("!")) return program_.add(symbol, expression::Not{unary()});

  const Expression* result = primary();
  while (true) {
    if (tokens_.accept("(")) {
      expression::Call call{result, {}};
      tokens_.comma_separated("arguments", [&] { call.arguments.push_back(any_expression()); });
      result = program_.add(tokens_.previous(), std::move(call));
    } else if (tokens_.accept(".")) {
      const Token name = tokens_.expect_identifier("property name after '.'");
      result = program_.add(name, expression::Get{result, program_.text_id(name.text)});
    } else {
      return result;
    }
  }
}

const Expression* ExpressionParser::primary() {
  if (tokens_.accept("nil")) return constant(Value());
  if (tokens_.accept("true")) return constant(Value(true));
  if (tokens_.accept("false")) return constant(Value(false));
  if (tokens_.accept("super")) return super_access();
  const Token token = tokens_.peek();
  if (token.is("(")) return parenthesised("", "after expression");
  if (token.is("this")) {
    if (scopes_.class_kind() == ClassKind::none)
      tokens_.report(token, "Can't use 'this' outside of a class.");
    return read(tokens_.advance());
  }
  if (token.kind == TokenKind::identifier) return read(tokens_.advance());
  if (token.kind == TokenKind::number)
    return constant(Value(std::strtod(std::string(tokens_.advance().text).c_str(), nullptr)));
  if (token.kind != TokenKind::string) tokens_.fail(token, "Expect expression.");
  const std::string_view unquoted = token.text.substr(1, token.text.size() - 2);
  return program_.add(tokens_.advance(), expression::Text{program_.text_id(unquoted)});
}

const Expression* ExpressionParser::super_access() {
  const Token keyword = tokens_.previous();
  tokens_.expect(".", "after 'super'");
  const Token name = tokens_.expect_identifier("superclass method name");
  if (scopes_.class_kind() == ClassKind::none)
    tokens_.report(keyword, "Can't use 'super' outside of a class.");
  if (scopes_.class_kind() == ClassKind::base)
    tokens_.report(keyword, "Can't use 'super' in a class with no superclass.");
  return program_.add(name, expression::Super{scopes_.resolve("super"), scopes_.resolve("this"),
                                              program_.text_id(name.text)});
}

const Expression* ExpressionParser::read(const Token& name) {
  if (scopes_.is_initializing(name.text))
    tokens_.report(name, "Can't read local variable in its own initializer.");
  return program_.add(name, expression::Read{scopes_.resolve(name.text)});
}

const Expression* ExpressionParser::constant(Value value) {
  return program_.add(tokens_.previous(), expression::Constant{value});
}

}  // namespace lox
