// Closures and calls. A caller pushes the callee, a slot for the receiver and the arguments; those
// become the start of the callee's frame, and are roots from the moment they are pushed.

#include <utility>

#include "lox/interpreter.h"
#include "lox/table.h"

namespace lox {

Value Interpreter::evaluate(const expression::MakeClosure& made, int /*line*/) {
  const std::vector<Variable>& captures = made.function->captures;
  Closure* const closure = or_throw(mutator_.make<Closure>(captures.size()));
  closure->function = made.function;
  for (std::size_t i = 0; i != captures.size(); ++i)
    closure->capture(i).store(mutator_, box_of(captures[i]));
  return Value(closure);
}

Value Interpreter::evaluate(const expression::Call& call, int line) {
  const std::size_t frame = stack_.size();
  stack_.push_back(evaluate(*call.callee));
  stack_.emplace_back();
  for (const Expression* const argument : call.arguments) stack_.push_back(evaluate(*argument));
  const Value result = this->call(frame, line);
  stack_.resize(frame);
  return result;
}

Value Interpreter::call(std::size_t frame, int line) {
  const Value callee = stack_[frame + callee_slot];
  if (callee.as<Closure>() != nullptr) return call_closure(frame, line);
  if (const auto* const bound = callee.as<BoundMethod>()) {
    stack_[frame + callee_slot] = Value(bound->method.get());
    stack_[frame + receiver_slot] = bound->receiver.get();
    return call_closure(frame, line);
  }
  if (callee.as<Class>() != nullptr) return instantiate(frame, line);
  if (const auto* const native = callee.as<Native>())
    return call_native(*native->function, frame, line);
  throw RuntimeError(line, "Can only call functions and classes.");
}

Value Interpreter::call_closure(std::size_t frame, int line) {
  const Function& function = *stack_[frame + callee_slot].as<Closure>()->function;
  check_arity(function.arity, frame, line);
  // Poll here as well as in loops, because recursion can also run for long without allocating.
  mutator_.poll();

  stack_.resize(frame + function.frame_slots);
  const std::size_t caller = std::exchange(frame_, frame);
  for (const Local* const parameter : function.parameters) bring_to_life(*parameter);
  Value result = execute(function.body) == Flow::returning ? stack_[frame + callee_slot] : Value();
  if (function.is_initializer)
    result = load({.place = Variable::Place::local, .local = function.parameters.front()});
  frame_ = caller;
  return result;
}

Value Interpreter::call_native(const NativeFunction& native, std::size_t frame, int line) {
  check_arity(native.arity, frame, line);
  try {
    return native.call(
        {streams_, interner_, std::span(stack_).subspan(frame + first_argument_slot)});
  } catch (const BadArgument& error) {
    throw RuntimeError(line, error.what());
  }
}

Value Interpreter::instantiate(std::size_t frame, int line) {
  Instance* const instance = or_throw(mutator_.make<Instance>());
  // Read the class after the allocation, which may have moved it.
  auto* const type = stack_[frame + callee_slot].as<Class>();
  instance->type.store(mutator_, type);

  const std::optional<Value> initializer = look_up(type->methods.get(), init_name_);
  if (!initializer) {
    check_arity(0, frame, line);
    return Value(instance);
  }
  stack_[frame + callee_slot] = *initializer;
  stack_[frame + receiver_slot] = Value(instance);
  return call_closure(frame, line);
}

void Interpreter::check_arity(std::size_t arity, std::size_t frame, int line) const {
  const std::size_t given = stack_.size() - frame - first_argument_slot;
  if (given == arity) return;
  throw RuntimeError(line, "Expected " + std::to_string(arity) + " arguments but got " +
                               std::to_string(given) + ".");
}

}  // namespace lox
