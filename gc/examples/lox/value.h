// A Lox value, NaN-boxed into one word.
//
// Arithmetic produces only the default NaN, so other NaNs are free to encode values. One range of
// them holds nil and the booleans, and another holds references. `encoding` describes the second
// range to the collector, which ignores all other words.

#pragma once

#include <bit>

#include "midden/gc.h"

namespace lox {

class Value {
 public:
  static constexpr midden::ReferenceEncoding encoding{.tag_mask = 0xfffc'0000'0000'0000,
                                                      .tag = 0xfffc'0000'0000'0000,
                                                      .address_mask = 0x0000'ffff'ffff'fff8};

  // The default value is nil.
  constexpr Value() = default;
  explicit constexpr Value(bool truth) : bits_(truth ? true_bits : false_bits) {}
  explicit constexpr Value(double number) : bits_(std::bit_cast<midden::Word>(number)) {}
  template <midden::Described Object>
  explicit Value(Object* object) : bits_(std::bit_cast<midden::Word>(object) | encoding.tag) {}

  // Returns the value that a global holds until it is defined. No Lox program ever sees it.
  static constexpr Value undefined() {
    Value value;
    value.bits_ = undefined_bits;
    return value;
  }

  bool is_nil() const { return bits_ == nil_bits; }
  bool is_boolean() const { return bits_ == true_bits || bits_ == false_bits; }
  bool is_undefined() const { return bits_ == undefined_bits; }
  bool is_number() const { return (bits_ & nil_bits) != nil_bits; }
  bool is_truthy() const { return bits_ != nil_bits && bits_ != false_bits; }

  double number() const { return std::bit_cast<double>(bits_); }

  // Returns the value as an Object, or null if it is anything else. The object's header identifies
  // its type.
  template <midden::Described Object>
  Object* as() const {
    if (!encoding.is_reference(bits_)) return nullptr;
    auto* const object = std::bit_cast<Object*>(encoding.address_in(bits_));
    return &midden::type_of_object(object) == &midden::type_of<Object> ? object : nullptr;
  }

  // Strings are interned, so values other than numbers are equal exactly when their bits are.
  friend bool operator==(Value left, Value right) {
    return left.is_number() && right.is_number() ? left.number() == right.number()
                                                 : left.bits_ == right.bits_;
  }

 private:
  static constexpr midden::Word nil_bits = 0x7ffc'0000'0000'0000;
  static constexpr midden::Word false_bits = nil_bits + 1;
  static constexpr midden::Word true_bits = nil_bits + 2;
  static constexpr midden::Word undefined_bits = nil_bits + 3;

  midden::Word bits_ = nil_bits;
};

}  // namespace lox
