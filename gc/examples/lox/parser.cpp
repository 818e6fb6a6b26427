// Recursive descent, with precedence climbing for the binary operators.

#include "lox/parser.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "lox/scopes.h"
#include "lox/stack_guard.h"
#include "lox/token_stream.h"

namespace lox {
namespace {

constexpr std::size_t max_arguments = 255;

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

enum class FunctionKind : std::uint8_t { function, method };
enum class ClassKind : std::uint8_t { none, base, derived };

// Abandons the whole parse: recovering would only nest as deeply again.
struct TooDeep {};

class Parser {
 public:
  Parser(std::string_view source, Program& program)
      : program_(program), tokens_(source), scopes_(program) {}

  std::vector<std::string> parse() {
    Function& script = program_.functions.emplace_back();
    scopes_.begin_function(script);
    try {
      while (!tokens_.at_end()) script.body.push_back(declaration());
    } catch (const TooDeep&) {
      tokens_.report(tokens_.peek(), "Too much nesting.");
    }
    return tokens_.errors();
  }

 private:
  // Declarations.

  const Statement* declaration() {
    const Scopes::Depth depth = scopes_.depth();
    const ClassKind enclosing_class = class_kind_;
    try {
      if (tokens_.accept("class")) return class_declaration();
      if (tokens_.accept("fun")) return function_declaration();
      if (tokens_.accept("var")) return variable_declaration();
      return any_statement();
    } catch (const SyntaxError&) {
      scopes_.unwind_to(depth);
      class_kind_ = enclosing_class;
      tokens_.resynchronise();
      return nullptr;
    }
  }

  Variable declare(const Token& name) {
    if (scopes_.is_global()) return global(name.text);
    if (scopes_.is_declared_in_this_block(name.text)) {
      tokens_.report(name, "Already a variable with this name in this scope.");
    }
    return {.place = Variable::Place::local, .local = &scopes_.declare(name.text)};
  }

  const Statement* variable_declaration() {
    const Variable variable = declare(tokens_.expect_identifier("variable name"));
    const bool local = variable.place == Variable::Place::local;
    if (local) scopes_.set_initializing(true);
    const Expression* const value = tokens_.accept("=") ? any_expression() : constant(Value());
    if (local) scopes_.set_initializing(false);
    tokens_.expect(";", "after variable declaration");
    return add(statement::Declare{variable, value});
  }

  const Statement* function_declaration() {
    const Token name = tokens_.expect_identifier("function name");
    const Variable variable = declare(name);
    return add(statement::Declare{
        variable, add(name, expression::MakeClosure{function(name, FunctionKind::function)})});
  }

  const Function* function(const Token& name, FunctionKind kind) {
    const bool method = kind == FunctionKind::method;
    Function& function = program_.functions.emplace_back();
    function.name = name.text;
    function.is_initializer = method && name.text == "init";
    scopes_.begin_function(function);
    if (method) function.parameters.push_back(&scopes_.declare("this", receiver_slot));

    tokens_.expect("(", method ? "after method name" : "after function name");
    function.arity = comma_separated("parameters", [&] {
      function.parameters.push_back(declare(tokens_.expect_identifier("parameter name")).local);
    });
    tokens_.expect("{", method ? "before method body" : "before function body");
    function.body = rest_of_block();
    scopes_.end_function();
    return &function;
  }

  // Up to and including the closing parenthesis. Says how many there were.
  template <class ParseItem>
  std::size_t comma_separated(const std::string& items, ParseItem parse_item) {
    std::size_t count = 0;
    for (bool more = !tokens_.peek().is(")"); more; more = tokens_.accept(",")) {
      if (count++ == max_arguments)
        tokens_.report(tokens_.peek(), "Can't have more than 255 " + items + ".");
      parse_item();
    }
    tokens_.expect(")", "after " + items);
    return count;
  }

  const Statement* class_declaration() {
    const Token name = tokens_.expect_identifier("class name");
    const Variable variable = declare(name);
    expression::MakeClass made{text_id(name.text), nullptr, nullptr, {}};
    const ClassKind enclosing = std::exchange(class_kind_, ClassKind::base);
    scopes_.begin_block();
    if (tokens_.accept("<")) {
      const Token parent = tokens_.expect_identifier("superclass name");
      if (parent.text == name.text) tokens_.report(parent, "A class can't inherit from itself.");
      made.superclass = read(parent);
      made.super_local = &scopes_.declare("super");
      class_kind_ = ClassKind::derived;
    }
    tokens_.expect("{", "before class body");
    while (!tokens_.at_end() && !tokens_.peek().is("}")) {
      const Token method = tokens_.expect_identifier("method name");
      made.methods.push_back({text_id(method.text), function(method, FunctionKind::method)});
    }
    tokens_.expect("}", "after class body");
    scopes_.end_block();
    class_kind_ = enclosing;
    return add(statement::Declare{variable, add(name, std::move(made))});
  }

  // Statements.

  const Statement* any_statement() {
    if (tokens_.accept("for")) return for_statement();
    if (tokens_.accept("if")) return if_statement();
    if (tokens_.accept("return")) return return_statement();
    if (tokens_.accept("print")) return add(statement::Print{terminated("after value")});
    if (tokens_.accept("while")) {
      const Expression* const condition = parenthesised("after 'while'", "after condition");
      return add(statement::While{condition, any_statement(), nullptr});
    }
    if (!tokens_.accept("{")) return add(statement::Evaluate{terminated("after expression")});
    scopes_.begin_block();
    const Statement* const block = add(statement::Block{rest_of_block()});
    scopes_.end_block();
    return block;
  }

  std::vector<const Statement*> rest_of_block() {
    check_depth();
    std::vector<const Statement*> statements;
    while (!tokens_.at_end() && !tokens_.peek().is("}")) statements.push_back(declaration());
    tokens_.expect("}", "after block");
    return statements;
  }

  const Statement* if_statement() {
    const Expression* const condition = parenthesised("after 'if'", "after if condition");
    const Statement* const then = any_statement();
    return add(statement::If{condition, then, tokens_.accept("else") ? any_statement() : nullptr});
  }

  const Statement* for_statement() {
    check_depth();
    tokens_.expect("(", "after 'for'");
    scopes_.begin_block();
    statement::Block block;
    if (tokens_.accept("var")) {
      block.statements.push_back(variable_declaration());
    } else if (!tokens_.accept(";")) {
      block.statements.push_back(add(statement::Evaluate{terminated("after expression")}));
    }
    const Expression* const condition =
        tokens_.accept(";") ? constant(Value(true)) : terminated("after loop condition");
    const Expression* const increment = tokens_.peek().is(")") ? nullptr : any_expression();
    tokens_.expect(")", "after for clauses");
    block.statements.push_back(add(statement::While{condition, any_statement(), increment}));
    scopes_.end_block();
    return add(std::move(block));
  }

  const Statement* return_statement() {
    const Token keyword = tokens_.previous();
    if (scopes_.in_script()) tokens_.report(keyword, "Can't return from top-level code.");
    if (tokens_.accept(";")) return add(statement::Return{constant(Value())});
    if (scopes_.function().is_initializer)
      tokens_.report(keyword, "Can't return a value from an initializer.");
    return add(statement::Return{terminated("after return value")});
  }

  const Expression* terminated(std::string_view after) {
    const Expression* const value = any_expression();
    tokens_.expect(";", after);
    return value;
  }

  const Expression* parenthesised(std::string_view opens_after, std::string_view closes_after) {
    tokens_.expect("(", opens_after);
    const Expression* const value = any_expression();
    tokens_.expect(")", closes_after);
    return value;
  }

  // Expressions.

  const Expression* any_expression() {
    const Token first = tokens_.peek();
    const Expression* const target = binary(1);
    // `(a)` and `this` parse to a Read too, but cannot be assigned.
    const bool ends_in_name = tokens_.previous().kind == TokenKind::identifier;
    if (!tokens_.accept("=")) return target;
    const Token equals = tokens_.previous();
    const Expression* const value = any_expression();

    if (const auto* const name = std::get_if<expression::Read>(&target->form);
        name != nullptr && ends_in_name) {
      return add(first, expression::Assign{name->variable, value});
    }
    if (const auto* const get = std::get_if<expression::Get>(&target->form);
        get != nullptr && ends_in_name) {
      return add(equals, expression::Set{get->object, get->name, value});
    }
    tokens_.report(equals, "Invalid assignment target.");
    return target;
  }

  const Expression* binary(int min_precedence) {
    const Expression* left = unary();
    while (true) {
      const auto* const rule = std::ranges::find_if(
          binary_rules,
          [this](const BinaryRule& candidate) { return tokens_.peek().is(candidate.symbol); });
      if (rule == binary_rules.end() || rule->precedence < min_precedence) return left;
      const Token symbol = tokens_.advance();
      left = add(symbol, expression::Binary{rule->op, left, binary(rule->precedence + 1)});
    }
  }

  const Expression* unary() {
    check_depth();
    const Token symbol = tokens_.peek();
    if (tokens_.accept("-")) return add(symbol, expression::Negate{unary()});
    if (tokens_.accept("!")) return add(symbol, expression::Not{unary()});

    const Expression* result = primary();
    while (true) {
      if (tokens_.accept("(")) {
        expression::Call call{result, {}};
        comma_separated("arguments", [&] { call.arguments.push_back(any_expression()); });
        result = add(tokens_.previous(), std::move(call));
      } else if (tokens_.accept(".")) {
        const Token name = tokens_.expect_identifier("property name after '.'");
        result = add(name, expression::Get{result, text_id(name.text)});
      } else {
        return result;
      }
    }
  }

  const Expression* primary() {
    if (tokens_.accept("nil")) return constant(Value());
    if (tokens_.accept("true")) return constant(Value(true));
    if (tokens_.accept("false")) return constant(Value(false));
    if (tokens_.accept("super")) return super_access();
    const Token token = tokens_.peek();
    if (token.is("(")) return parenthesised("", "after expression");
    if (token.is("this")) {
      if (class_kind_ == ClassKind::none)
        tokens_.report(token, "Can't use 'this' outside of a class.");
      return read(tokens_.advance());
    }
    switch (token.kind) {
      case TokenKind::identifier: return read(tokens_.advance());
      case TokenKind::number:
        return constant(Value(std::strtod(std::string(tokens_.advance().text).c_str(), nullptr)));
      case TokenKind::string:
        return add(tokens_.advance(),
                   expression::Text{text_id(token.text.substr(1, token.text.size() - 2))});
      default: tokens_.fail(token, "Expect expression.");
    }
  }

  const Expression* super_access() {
    const Token keyword = tokens_.previous();
    tokens_.expect(".", "after 'super'");
    const Token name = tokens_.expect_identifier("superclass method name");
    if (class_kind_ == ClassKind::none)
      tokens_.report(keyword, "Can't use 'super' outside of a class.");
    if (class_kind_ == ClassKind::base)
      tokens_.report(keyword, "Can't use 'super' in a class with no superclass.");
    return add(name, expression::Super{resolve("super"), resolve("this"), text_id(name.text)});
  }

  const Expression* read(const Token& name) {
    if (scopes_.is_initializing(name.text))
      tokens_.report(name, "Can't read local variable in its own initializer.");
    return add(name, expression::Read{resolve(name.text)});
  }

  // Building the program.

  Variable resolve(std::string_view name) {
    const std::optional<Variable> variable = scopes_.resolve(name);
    return variable ? *variable : global(name);
  }

  Variable global(std::string_view name) {
    return {.place = Variable::Place::global, .index = static_cast<std::size_t>(text_id(name))};
  }

  TextId text_id(std::string_view text) {
    const auto [entry, fresh] =
        text_ids_.try_emplace(text, static_cast<TextId>(program_.texts.size()));
    if (fresh) program_.texts.emplace_back(text);
    return entry->second;
  }

  const Expression* constant(Value value) {
    return add(tokens_.previous(), expression::Constant{value});
  }
  const Expression* add(const Token& at, expression::Form form) {
    return &program_.expressions.emplace_back(Expression{at.line, std::move(form)});
  }
  const Statement* add(statement::Form form) {
    return &program_.statements.emplace_back(Statement{std::move(form)});
  }

  void check_depth() const {
    if (stack_guard_.is_exceeded()) throw TooDeep{};
  }

  Program& program_;
  TokenStream tokens_;
  Scopes scopes_;
  StackGuard stack_guard_;
  ClassKind class_kind_ = ClassKind::none;
  std::unordered_map<std::string_view, TextId> text_ids_;
};

}  // namespace

std::vector<std::string> parse(std::string_view source, Program& program) {
  return Parser(source, program).parse();
}

}  // namespace lox
