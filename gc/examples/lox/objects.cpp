#include "lox/objects.h"

#include <array>
#include <charconv>
#include <cmath>

#include "lox/syntax.h"

namespace lox {
namespace {

// Uses the fewest digits that read back as the same number. Only very large or very small numbers
// get an exponent.
std::string format_number(double number) {
  if (std::isnan(number)) return "nan";
  const double size = std::abs(number);
  const bool plain = size == 0 || (size >= 1e-7 && size < 1e21);
  std::array<char, 32> digits{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), number, format).ptr};
}

}  // namespace

std::string to_string(Value value) {
  if (value.is_number()) return format_number(value.number());
  if (value.is_nil()) return "nil";
  if (value.is_boolean()) return value.is_truthy() ? "true" : "false";
  if (const auto* const string = value.as<String>()) return std::string(string->text());
  if (const auto* const closure = value.as<Closure>())
    return "<fn " + closure->function->name + ">";
  if (const auto* const bound = value.as<BoundMethod>())
    return "<fn " + bound->method->function->name + ">";
  if (const auto* const type = value.as<Class>()) return std::string(type->name->text());
  if (const auto* const instance = value.as<Instance>())
    return std::string(instance->type->name->text()) + " instance";
  return "<native fn>";
}

}  // namespace lox
