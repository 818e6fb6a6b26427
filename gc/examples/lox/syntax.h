// A parsed program, with every name resolved. It lives off the heap and holds no reference into
// it: a string is an index into Program::texts, which the interpreter interns and roots.

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "lox/scanner.h"
#include "lox/value.h"

namespace lox {

enum class TextId : std::uint32_t {};

// A frame holds the callee, the receiver, the arguments and then the other locals.
inline constexpr std::size_t callee_slot = 0;
inline constexpr std::size_t receiver_slot = 1;
inline constexpr std::size_t first_argument_slot = 2;

struct Local {
  std::size_t slot;
  // Whether a closure captures the local, in which case its slot holds a Box. This is final only
  // once the parser has closed the local's scope.
  bool captured = false;
};

struct Variable {
  enum class Place : std::uint8_t { local, capture, global };

  Place place;
  const Local* local = nullptr;
  std::size_t index = 0;  // a capture's index in the closure, or the TextId of a global's name

  bool operator==(const Variable&) const = default;
};

struct Expression;
struct Statement;

struct Function {
  std::string name;
  std::size_t arity = 0;
  bool is_initializer = false;
  std::size_t frame_slots = first_argument_slot;
  std::vector<const Local*> parameters;  // includes `this`
  std::vector<Variable> captures;        // the captured variables of the enclosing function
  std::vector<const Statement*> body;
};

enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
};

namespace expression {

struct Constant {
  Value value;  // never an object
};
struct Text {
  TextId text;
};
struct Read {
  Variable variable;
};
struct Assign {
  Variable variable;
  const Expression* value;
};
struct Negate {
  const Expression* operand;
};
struct Not {
  const Expression* operand;
};
struct Binary {
  Operator op;
  const Expression* left;
  const Expression* right;
};
struct Call {
  const Expression* callee;
  std::vector<const Expression*> arguments;
};
struct Get {
  const Expression* object;
  TextId name;
};
struct Set {
  const Expression* object;
  TextId name;
  const Expression* value;
};
struct Super {
  Variable superclass;
  Variable receiver;
  TextId name;
};
struct MakeClosure {
  const Function* function;
};
struct Method {
  TextId name;
  const Function* function;
};
struct MakeClass {
  TextId name;
  const Expression* superclass;  // null if there is none
  const Local* super_local;      // the local through which methods capture the superclass
  std::vector<Method> methods;
};

using Form = std::variant<Constant, Text, Read, Assign, Negate, Not, Binary, Call, Get, Set, Super,
                          MakeClosure, MakeClass>;

}  // namespace expression

struct Expression {
  int line;
  expression::Form form;
};

namespace statement {

struct Evaluate {
  const Expression* expression;
};
struct Print {
  const Expression* expression;
};
struct Declare {
  Variable variable;
  const Expression* value;
};
struct Block {
  std::vector<const Statement*> statements;
};
struct If {
  const Expression* condition;
  const Statement* then;
  const Statement* otherwise;
};
struct While {
  const Expression* condition;
  const Statement* body;
  const Expression* increment;
};
struct Return {
  const Expression* value;
};

using Form = std::variant<Evaluate, Print, Declare, Block, If, While, Return>;

}  // namespace statement

struct Statement {
  statement::Form form;
};

// Nodes point at each other, and the program owns them all.
struct Program {
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const Expression* add(const Token& at, expression::Form form) {
    return &expressions.emplace_back(Expression{at.line, std::move(form)});
  }
  const Statement* add(statement::Form form) {
    return &statements.emplace_back(Statement{std::move(form)});
  }

  TextId text_id(std::string_view text) {
    const auto [entry, fresh] = text_ids.emplace(text, static_cast<TextId>(texts.size()));
    if (fresh) texts.emplace_back(text);
    return entry->second;
  }

  Variable global(std::string_view name) {
    return {.place = Variable::Place::global, .index = static_cast<std::size_t>(text_id(name))};
  }

  std::deque<Function> functions;  // the first is the script
  std::deque<Statement> statements;
  std::deque<Expression> expressions;
  std::deque<Local> locals;
  std::vector<std::string> texts;  // every name and string literal, without duplicates
  std::unordered_map<std::string, TextId> text_ids;
};

}  // namespace lox
