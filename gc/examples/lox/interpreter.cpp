#include "lox/interpreter.h"

namespace lox {

Interpreter::Interpreter(Mutator& mutator, const Program& program, Streams streams)
    : mutator_(mutator),
      program_(program),
      streams_(streams),
      interner_(mutator),
      globals_(program.texts.size(), Value::undefined()),
      roots_(mutator, "lox", [this](midden::Visitor& visitor) {
        for (Value& value : stack_) visitor.visit(value);
        for (Value& value : globals_) visitor.visit(value);
        for (String*& string : texts_) visitor.visit(string);
        visitor.visit(init_name_);
      }) {}

void Interpreter::run() {
  init_name_ = interner_.intern("init");
  for (const std::string& literal : program_.texts) texts_.push_back(interner_.intern(literal));
  for (const NativeFunction& function : native_functions()) {
    const auto name = program_.text_ids.find(std::string(function.name));
    if (name == program_.text_ids.end()) continue;
    Native* const native = or_throw(mutator_.make<Native>());
    native->function = &function;
    globals_[static_cast<std::size_t>(name->second)] = Value(native);
  }
  const Function& script = program_.functions.front();
  stack_.resize(script.frame_slots);
  execute(script.body);
}

// If a closure captures the local, moves its value into a new Box and puts the Box in its slot.
void Interpreter::bring_to_life(const Local& local) {
  if (!local.captured) return;
  Box* const box = or_throw(mutator_.make<Box>());
  Value& slot = stack_[frame_ + local.slot];
  box->value.store(mutator_, slot);
  slot = Value(box);
}

// Returns the variable's Box, or null if no closure captures the variable.
Box* Interpreter::box_of(const Variable& variable) const {
  if (variable.place == Variable::Place::capture) {
    return stack_[frame_ + callee_slot].as<Closure>()->capture(variable.index).get();
  }
  const bool boxed = variable.place == Variable::Place::local && variable.local->captured;
  return boxed ? stack_[frame_ + variable.local->slot].as<Box>() : nullptr;
}

Value Interpreter::load(const Variable& variable) const {
  if (variable.place == Variable::Place::global) return globals_[variable.index];
  const Box* const box = box_of(variable);
  return box != nullptr ? box->value.get() : stack_[frame_ + variable.local->slot];
}

void Interpreter::store(const Variable& variable, Value value) {
  if (variable.place == Variable::Place::global) {
    globals_[variable.index] = value;
  } else if (Box* const box = box_of(variable)) {
    box->value.store(mutator_, value);
  } else {
    stack_[frame_ + variable.local->slot] = value;
  }
}

void Interpreter::check_defined(const Variable& variable, int line) const {
  if (variable.place != Variable::Place::global || !globals_[variable.index].is_undefined()) return;
  throw RuntimeError(line, "Undefined variable '" + program_.texts[variable.index] + "'.");
}

}  // namespace lox
