#include "lox/natives.h"

#include <array>
#include <chrono>
#include <cmath>
#include <istream>
#include <ostream>

namespace lox {
namespace {

unsigned char byte_from(Value value) {
  const double number = value.is_number() ? value.number() : -1;
  if (number >= 0 && number <= 255 && number == std::floor(number))
    return static_cast<unsigned char>(number);
  throw BadArgument("Argument must be a whole number from 0 to 255.");
}

Value read_clock(const NativeCall& /*call*/) {
  return Value(
      std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count());
}

// Returns -1 at the end of the input.
Value read_byte(const NativeCall& call) {
  return Value(static_cast<double>(call.streams.in.get()));
}

Value string_of_byte(const NativeCall& call) {
  const auto character = static_cast<char>(byte_from(call.arguments[0]));
  return Value(call.interner.intern({&character, 1}));
}

Value exit_with(const NativeCall& call) { throw Exit{byte_from(call.arguments[0])}; }

Value print_error(const NativeCall& call) {
  call.streams.err << to_string(call.arguments[0]) << '\n';
  return {};
}

constexpr auto natives = std::to_array<NativeFunction>({
    {"clock", 0, read_clock},
    {"getc", 0, read_byte},
    {"chr", 1, string_of_byte},
    {"exit", 1, exit_with},
    {"print_error", 1, print_error},
});

}  // namespace

std::span<const NativeFunction> native_functions() { return natives; }

}  // namespace lox
