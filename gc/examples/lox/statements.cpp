#include <ostream>

#include "lox/interpreter.h"

namespace lox {

Interpreter::Flow Interpreter::execute(const Statement& statement) {
  return std::visit([this](const auto& form) { return execute(form); }, statement.form);
}

Interpreter::Flow Interpreter::execute(const std::vector<const Statement*>& statements) {
  for (const Statement* const statement : statements) {
    if (execute(*statement) == Flow::returning) return Flow::returning;
  }
  return Flow::onward;
}

Interpreter::Flow Interpreter::execute(const statement::Evaluate& evaluation) {
  evaluate(*evaluation.expression);
  return Flow::onward;
}

Interpreter::Flow Interpreter::execute(const statement::Print& print) {
  streams_.out << to_string(evaluate(*print.expression)) << '\n';
  return Flow::onward;
}

// The variable is created before its value is evaluated, so that a function or a class can capture
// itself.
Interpreter::Flow Interpreter::execute(const statement::Declare& declaration) {
  if (const Local* const local = declaration.variable.local) {
    stack_[frame_ + local->slot] = Value();
    bring_to_life(*local);
  }
  store(declaration.variable, evaluate(*declaration.value));
  return Flow::onward;
}

Interpreter::Flow Interpreter::execute(const statement::Block& block) {
  return execute(block.statements);
}

Interpreter::Flow Interpreter::execute(const statement::If& branch) {
  const Statement* const taken =
      evaluate(*branch.condition).is_truthy() ? branch.then : branch.otherwise;
  return taken != nullptr ? execute(*taken) : Flow::onward;
}

Interpreter::Flow Interpreter::execute(const statement::While& loop) {
  while (evaluate(*loop.condition).is_truthy()) {
    if (execute(*loop.body) == Flow::returning) return Flow::returning;
    if (loop.increment != nullptr) evaluate(*loop.increment);
    // A loop that allocates nothing would otherwise never reach a safepoint.
    mutator_.poll();
  }
  return Flow::onward;
}

// The result is returned in the frame's callee slot, which the function no longer needs.
Interpreter::Flow Interpreter::execute(const statement::Return& result) {
  const Value value = evaluate(*result.value);
  stack_[frame_ + callee_slot] = value;
  return Flow::returning;
}

}  // namespace lox
