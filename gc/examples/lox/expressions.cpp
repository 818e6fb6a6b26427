#include <functional>

#include "lox/interpreter.h"

namespace lox {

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
  // `and` and `or` skip the right operand if the left one decides the result.
  if (binary.op == (rooted_left.get().is_truthy() ? Operator::logical_or : Operator::logical_and))
    return rooted_left.get();
  const Value right = evaluate(*binary.right);
  const Value left = rooted_left.get();

  const auto on_numbers = [&](auto operation) {
    if (left.is_number() && right.is_number())
      return Value(operation(left.number(), right.number()));
    throw RuntimeError(line, "Operands must be numbers.");
  };
  switch (binary.op) {
    case Operator::add: return add(left, right, line);
    case Operator::subtract: return on_numbers(std::minus());
    case Operator::multiply: return on_numbers(std::multiplies());
    case Operator::divide: return on_numbers(std::divides());
    case Operator::less: return on_numbers(std::less());
    case Operator::less_or_equal: return on_numbers(std::less_equal());
    case Operator::greater: return on_numbers(std::greater());
    case Operator::greater_or_equal: return on_numbers(std::greater_equal());
    case Operator::equal: return Value(left == right);
    case Operator::not_equal: return Value(left != right);
    case Operator::logical_and:
    case Operator::logical_or: break;
  }
  return right;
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
