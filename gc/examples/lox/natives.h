// The functions that every Lox program finds among its globals.

#pragma once

#include <cstddef>
#include <iosfwd>
#include <span>
#include <stdexcept>
#include <string_view>

#include "lox/interner.h"

namespace lox {

struct Streams {
  std::istream& in;
  std::ostream& out;
  std::ostream& err;
};

// Thrown by exit().
struct Exit {
  int status;
};

// Thrown by a native function that receives an invalid argument.
struct BadArgument : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NativeCall {
  Streams streams;
  Interner& interner;
  std::span<const Value> arguments;  // on the interpreter's stack, so they are roots
};

struct NativeFunction {
  std::string_view name;
  std::size_t arity;
  Value (*call)(const NativeCall& call);
};

std::span<const NativeFunction> native_functions();

}  // namespace lox
