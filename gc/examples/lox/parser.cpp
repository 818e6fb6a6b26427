// Declarations and statements, by recursive descent.

#include "lox/parser.h"

#include <utility>

#include "lox/expression_parser.h"

namespace lox {
namespace {

enum class FunctionKind : std::uint8_t { function, method };

class Parser : private ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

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
    try {
      if (tokens_.accept("class")) return class_declaration();
      if (tokens_.accept("fun")) return function_declaration();
      if (tokens_.accept("var")) return variable_declaration();
      return any_statement();
    } catch (const SyntaxError&) {
      scopes_.unwind_to(depth);
      tokens_.resynchronise();
      return nullptr;
    }
  }

  Variable declare(const Token& name) {
    if (scopes_.is_global()) return program_.global(name.text);
    if (scopes_.is_declared_in_this_block(name.text)) {
      tokens_.report(name, "Already a variable with this name in this scope.");
    }
    return {.place = Variable::Place::local, .local = &scopes_.declare(name.text)};
  }

  const Statement* variable_declaration() {
    const Variable variable = declare(tokens_.expect_identifier("variable name"));
    const bool local = variable.place == Variable::Place::local;
    if (local) scopes_.begin_initializer();
    const Expression* const value = tokens_.accept("=") ? any_expression() : constant(Value());
    if (local) scopes_.end_initializer();
    tokens_.expect(";", "after variable declaration");
    return program_.add(statement::Declare{variable, value});
  }

  const Statement* function_declaration() {
    const Token name = tokens_.expect_identifier("function name");
    const Variable variable = declare(name);
    return program_.add(statement::Declare{
        variable,
        program_.add(name, expression::MakeClosure{function(name, FunctionKind::function)})});
  }

  const Function* function(const Token& name, FunctionKind kind) {
    const bool method = kind == FunctionKind::method;
    Function& function = program_.functions.emplace_back();
    function.name = name.text;
    function.is_initializer = method && name.text == "init";
    scopes_.begin_function(function);
    if (method) function.parameters.push_back(&scopes_.declare("this", receiver_slot));

    tokens_.expect("(", method ? "after method name" : "after function name");
    function.arity = tokens_.comma_separated("parameters", [&] {
      function.parameters.push_back(declare(tokens_.expect_identifier("parameter name")).local);
    });
    tokens_.expect("{", method ? "before method body" : "before function body");
    function.body = rest_of_block();
    scopes_.end_function();
    return &function;
  }

  const Statement* class_declaration() {
    const Token name = tokens_.expect_identifier("class name");
    const Variable variable = declare(name);
    expression::MakeClass made{program_.text_id(name.text), nullptr, nullptr, {}};
    scopes_.begin_block();
    if (tokens_.accept("<")) {
      const Token parent = tokens_.expect_identifier("superclass name");
      if (parent.text == name.text) tokens_.report(parent, "A class can't inherit from itself.");
      made.superclass = read(parent);
      made.super_local = &scopes_.declare("super");
    }
    scopes_.begin_class(made.superclass != nullptr ? ClassKind::derived : ClassKind::base);
    tokens_.expect("{", "before class body");
    while (!tokens_.at_end() && !tokens_.peek().is("}")) {
      const Token method = tokens_.expect_identifier("method name");
      made.methods.push_back(
          {program_.text_id(method.text), function(method, FunctionKind::method)});
    }
    tokens_.expect("}", "after class body");
    scopes_.end_class();
    scopes_.end_block();
    return program_.add(statement::Declare{variable, program_.add(name, std::move(made))});
  }

  // Statements.

  const Statement* any_statement() {
    if (tokens_.accept("for")) return for_statement();
    if (tokens_.accept("if")) return if_statement();
    if (tokens_.accept("return")) return return_statement();
    if (tokens_.accept("print")) return program_.add(statement::Print{terminated("after value")});
    if (tokens_.accept("while")) {
      const Expression* const condition = parenthesised("after 'while'", "after condition");
      return program_.add(statement::While{condition, any_statement(), nullptr});
    }
    if (!tokens_.accept("{"))
      return program_.add(statement::Evaluate{terminated("after expression")});
    scopes_.begin_block();
    const Statement* const block = program_.add(statement::Block{rest_of_block()});
    scopes_.end_block();
    return block;
  }

  std::vector<const Statement*> rest_of_block() {
    tokens_.check_depth();
    std::vector<const Statement*> statements;
    while (!tokens_.at_end() && !tokens_.peek().is("}")) statements.push_back(declaration());
    tokens_.expect("}", "after block");
    return statements;
  }

  const Statement* if_statement() {
    const Expression* const condition = parenthesised("after 'if'", "after if condition");
    const Statement* const then = any_statement();
    return program_.add(
        statement::If{condition, then, tokens_.accept("else") ? any_statement() : nullptr});
  }

  const Statement* for_statement() {
    tokens_.check_depth();
    tokens_.expect("(", "after 'for'");
    scopes_.begin_block();
    statement::Block block;
    if (tokens_.accept("var")) {
      block.statements.push_back(variable_declaration());
    } else if (!tokens_.accept(";")) {
      block.statements.push_back(program_.add(statement::Evaluate{terminated("after expression")}));
    }
    const Expression* const condition =
        tokens_.accept(";") ? constant(Value(true)) : terminated("after loop condition");
    const Expression* const increment = tokens_.peek().is(")") ? nullptr : any_expression();
    tokens_.expect(")", "after for clauses");
    block.statements.push_back(
        program_.add(statement::While{condition, any_statement(), increment}));
    scopes_.end_block();
    return program_.add(std::move(block));
  }

  const Statement* return_statement() {
    const Token keyword = tokens_.previous();
    if (scopes_.in_script()) tokens_.report(keyword, "Can't return from top-level code.");
    if (tokens_.accept(";")) return program_.add(statement::Return{constant(Value())});
    if (scopes_.function().is_initializer)
      tokens_.report(keyword, "Can't return a value from an initializer.");
    return program_.add(statement::Return{terminated("after return value")});
  }

  const Expression* terminated(std::string_view after) {
    const Expression* const value = any_expression();
    tokens_.expect(";", after);
    return value;
  }
};

}  // namespace

std::vector<std::string> parse(std::string_view source, Program& program) {
  return Parser(source, program).parse();
}

}  // namespace lox
