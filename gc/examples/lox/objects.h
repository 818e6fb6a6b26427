// What Lox keeps on the heap. Each type lists its references, and the collector does the rest.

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

  // Like any raw pointer into the heap, this is stale after the next safepoint.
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
  const Function* function;  // off the heap, so it is no slot

  Member<Box*>& capture(std::size_t index) { return midden::elements_of(*this)[index]; }
  static constexpr Layout layout() { return {"Closure"}; }
};

struct Native {
  const NativeFunction* function;

  static constexpr Layout layout() { return {"Native"}; }
};

struct Class {
  Member<String*> name;
  Member<Table*> methods;  // with the inherited ones; null while there are none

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

// Midden reports a full heap with null. Lox unwinds instead, and Rooteds unwind with it.
template <class Object>
Object* or_throw(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

// As `print` shows it.
std::string to_string(Value value);

}  // namespace lox
