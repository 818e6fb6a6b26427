// Lox's heap objects. Each type lists its references in layout().

#pragma once

#include <cstddef>
#include <new>
#include <string>
#include <string_view>

#include "lox/value.h"
#include "midden/gc.h"

namespace lox {

using midden::Handle;
using midden::Layout;
using midden::Member;
using midden::Mutator;
using midden::Rooted;

struct Function;
struct NativeFunction;
struct Table;

struct String {
  using Element = char;

  midden::Length length;
  std::size_t hash;

  // Like any raw pointer into the heap, the returned view is stale after the next safepoint.
  std::string_view text() const { return {midden::elements_of(*this).data(), length}; }
  static constexpr Layout layout() { return {"String"}; }
};

// Holds a variable that some closure captures.
struct Box {
  Member<Value> value;

  static constexpr Layout layout() { return {"Box", {offsetof(Box, value)}}; }
};

struct Closure {
  using Element = Member<Box*>;

  midden::Length length;
  const Function* function;  // points off the heap, so it is not a Member

  Member<Box*>& capture(std::size_t index) { return midden::elements_of(*this)[index]; }
  static constexpr Layout layout() { return {"Closure"}; }
};

struct Native {
  const NativeFunction* function;

  static constexpr Layout layout() { return {"Native"}; }
};

struct Class {
  Member<String*> name;
  Member<Table*> methods;  // includes inherited methods; null if there are none

  static constexpr Layout layout() {
    return {"Class", {offsetof(Class, name), offsetof(Class, methods)}};
  }
};

struct Instance {
  Member<Class*> type;
  Member<Table*> fields;  // null while there are none

  static constexpr Layout layout() {
    return {"Instance", {offsetof(Instance, type), offsetof(Instance, fields)}};
  }
};

struct BoundMethod {
  Member<Value> receiver;
  Member<Closure*> method;

  static constexpr Layout layout() {
    return {"BoundMethod", {offsetof(BoundMethod, receiver), offsetof(BoundMethod, method)}};
  }
};

// Midden returns null when the heap is full, and Lox turns that into an exception. Unwinding
// destroys the Rooteds in the right order.
template <class Object>
Object* or_throw(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

// Formats a value as `print` shows it.
std::string to_string(Value value);

}  // namespace lox
