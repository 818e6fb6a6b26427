#include "lox/interpreter.h"

namespace lox {
namespace {

Value compute(Operator op, double left, double right) {
  switch (op) {
    case Operator::subtract: return Value(left - right);
    case Operator::multiply: return Value(left * right);
    case Operator::divide: return Value(left / right);
    case Operator::less: return Value(left < right);
    case Operator::less_or_equal: return Value(left <= right);
    case Operator::greater: return Value(left > right);
    default: return Value(left >= right);
  }
}

}  // namespace

Value Interpreter::evaluate(const Expression& expression) {
  if (stack_guard_.is_exceeded()) throw RuntimeError(expression.line, "Stack overflow.");
  return std::visit([&](const auto& form) { return evaluate(form, expression.line); },
                    expression.form);
}

Value Interpreter::evaluate(const expression::Constant& constant, int /*line*/) {
  return constant.value;
}

Value Interpreter::evaluate(const expression::Text& text, int /*line*/) {
  return Value(this->text(text.text));
}

Value Interpreter::evaluate(const expression::Read& read, int line) {
  check_defined(read.variable, line);
  return load(read.variable);
}

Value Interpreter::evaluate(const expression::Assign& assignment, int line) {
  const Value value = evaluate(*assignment.value);
  check_defined(assignment.variable, line);
  store(assignment.variable, value);
  return value;
}

Value Interpreter::evaluate(const expression::Negate& negation, int line) {
  const Value operand = evaluate(*negation.operand);
  if (!operand.is_number()) throw RuntimeError(line, "Operand must be a number.");
  return Value(-operand.number());
}

Value Interpreter::evaluate(const expression::Not& negation, int /*line*/) {
  return Value(!evaluate(*negation.operand).is_truthy());
}

Value Interpreter::evaluate(const expression::Binary& binary, int line) {
  // Root the left operand, because evaluating the right one may allocate and so move it.
  const Rooted<Value> rooted_left(mutator_, evaluate(*binary.left));
  if (binary.op == Operator::logical_and || binary.op == Operator::logical_or) {
    const bool decided = rooted_left.get().is_truthy() == (binary.op == Operator::logical_or);
    return decided ? rooted_left.get() : evaluate(*binary.right);
  }
  const Value right = evaluate(*binary.right);
  const Value left = rooted_left.get();

  if (binary.op == Operator::equal) return Value(left == right);
  if (binary.op == Operator::not_equal) return Value(left != right);
  if (binary.op == Operator::add) return add(left, right, line);
  if (!left.is_number() || !right.is_number())
    throw RuntimeError(line, "Operands must be numbers.");
  return compute(binary.op, left.number(), right.number());
}

Value Interpreter::add(Value left, Value right, int line) {
  if (left.is_number() && right.is_number()) return Value(left.number() + right.number());
  const auto* const head = left.as<String>();
  const auto* const tail = right.as<String>();
  if (head == nullptr || tail == nullptr)
    throw RuntimeError(line, "Operands must be two numbers or two strings.");
  // Both strings are copied off the heap first, because interning allocates and may move them.
  return Value(interner_.intern(std::string(head->text()).append(tail->text())));
}

}  // namespace lox
