// Runs a program by walking its syntax tree.
//
// The interpreter follows one rooting rule. evaluate() is a safepoint, and returns an unrooted
// value. Code that needs the value after another safepoint puts it in a Rooted or on `stack_`, and
// reads it back from there.

#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "lox/interner.h"
#include "lox/natives.h"
#include "lox/stack_guard.h"
#include "lox/syntax.h"

namespace lox {

struct RuntimeError : std::runtime_error {
  RuntimeError(int at_line, const std::string& message)
      : std::runtime_error(message), line(at_line) {}

  int line;
};

class Interpreter {
 public:
  Interpreter(Mutator& mutator, const Program& program, Streams streams);

  // May throw RuntimeError, Exit or std::bad_alloc.
  void run();

 private:
  enum class Flow : std::uint8_t { onward, returning };

  // statements.cpp
  Flow execute(const Statement& statement);
  Flow execute(const std::vector<const Statement*>& statements);
  Flow execute(const statement::Evaluate& evaluation);
  Flow execute(const statement::Print& print);
  Flow execute(const statement::Declare& declaration);
  Flow execute(const statement::Block& block);
  Flow execute(const statement::If& branch);
  Flow execute(const statement::While& loop);
  Flow execute(const statement::Return& result);

  // expressions.cpp
  Value evaluate(const Expression& expression);
  static Value evaluate(const expression::Constant& constant, int line);
  Value evaluate(const expression::Text& text, int line);
  Value evaluate(const expression::Read& read, int line);
  Value evaluate(const expression::Assign& assignment, int line);
  Value evaluate(const expression::Negate& negation, int line);
  Value evaluate(const expression::Not& negation, int line);
  Value evaluate(const expression::Binary& binary, int line);
  Value add(Value left, Value right, int line);

  // calls.cpp
  Value evaluate(const expression::MakeClosure& made, int line);
  Value evaluate(const expression::Call& call, int line);
  Value call(std::size_t frame, int line);
  Value call_closure(std::size_t frame, int line);
  Value call_native(const NativeFunction& native, std::size_t frame, int line);
  Value instantiate(std::size_t frame, int line);
  void check_arity(std::size_t arity, std::size_t frame, int line) const;

  // classes.cpp
  Value evaluate(const expression::MakeClass& made, int line);
  Value evaluate(const expression::Get& get, int line);
  Value evaluate(const expression::Set& set, int line);
  Value evaluate(const expression::Super& super, int line);
  Value bind(Value receiver, const Class& type, TextId name, int line);

  // interpreter.cpp: variables. Only bring_to_life is a safepoint.
  void bring_to_life(const Local& local);
  Box* box_of(const Variable& variable) const;
  Value load(const Variable& variable) const;
  void store(const Variable& variable, Value value);
  void check_defined(const Variable& variable, int line) const;
  String* text(TextId id) const { return texts_[static_cast<std::size_t>(id)]; }

  Mutator& mutator_;
  const Program& program_;
  Streams streams_;
  Interner interner_;
  StackGuard stack_guard_;

  // roots_ reports the next four fields to the collector, so writing to them needs no barrier.
  std::vector<Value> stack_;
  std::vector<Value> globals_;  // indexed by the TextId of the global's name
  std::vector<String*> texts_;
  String* init_name_ = nullptr;
  midden::RootCallback roots_;

  std::size_t frame_ = 0;  // the index in stack_ of the running function's first slot
};

}  // namespace lox
