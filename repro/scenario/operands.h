// Reads and writes a step's operands by Field, for code that the op table drives.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "repro/scenario/step.h"

namespace midden::repro {

constexpr bool is_root(Field field) { return field <= Field::with; }
constexpr bool is_number(Field field) { return field >= Field::length; }

// Roots count through r0..r7, stack0..stack7 and so on.
inline constexpr auto root_count =
    static_cast<std::uint32_t>(root_kind_names.size() * roots_per_kind);

constexpr std::uint32_t number_of(Root root) {
  return static_cast<std::uint32_t>(static_cast<std::size_t>(root.kind) * roots_per_kind +
                                    root.index % roots_per_kind);
}

constexpr Root root_numbered(std::uint32_t number) {
  return {.kind = static_cast<RootKind>(number / roots_per_kind),
          .index = static_cast<std::uint8_t>(number % roots_per_kind)};
}

// Every operand as a number from 0 to max_of(operand), with the simplest value at 0.
std::uint32_t value_of(const Step& step, Field field);
void set_value(Step& step, Field field, std::uint32_t value);
std::uint32_t max_of(const Operand& operand);

// The names of a shape's, an action's or an order's values. Empty for any other field.
std::span<const std::string_view> choices_of(Field field);

// False for the length of a shape that has none.
constexpr bool is_present(const Step& step, Field field) {
  return field != Field::length || has_length(step.shape);
}

// The step as its text would give it back: operands in range, and other fields at their defaults.
Step canonical(const Step& step);

}  // namespace midden::repro
