// A Lox value, NaN-boxed into one word.
//
// Arithmetic makes only the default NaN, which leaves two ranges of NaNs free: one holds nil and
// the booleans, and the other references. The collector is told of the second, and ignores the
// rest.

#pragma once

#include <bit>

#include "midden/gc.h"

namespace lox {

class Value {
 public:
  static constexpr midden::ReferenceEncoding encoding{.tag_mask = 0xfffc'0000'0000'0000,
                                                      .tag = 0xfffc'0000'0000'0000,
                                                      .address_mask = 0x0000'ffff'ffff'fff8};

  // Nil.
  constexpr Value() = default;
  explicit constexpr Value(bool truth) : bits_(truth ? true_bits : false_bits) {}
  explicit constexpr Value(double number) : bits_(std::bit_cast<midden::Word>(number)) {}
  template <midden::Described Object>
  explicit Value(Object* object) : bits_(std::bit_cast<midden::Word>(object) | encoding.tag) {}

  // What a global holds until it is defined. No program ever sees it.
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

  // Null unless this is such an object. The collector's header says which it is.
  template <midden::Described Object>
  Object* as() const {
    if (!encoding.is_reference(bits_)) return nullptr;
    auto* const object = std::bit_cast<Object*>(encoding.address_in(bits_));
    return &midden::type_of_object(object) == &midden::type_of<Object> ? object : nullptr;
  }

  // Strings are interned, so all but numbers are equal just when their bits are.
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
