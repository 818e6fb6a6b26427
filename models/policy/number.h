// The number type on which the collector's policy templates run under Z3.
//
// A Number is an unbounded integer. It also tracks whether it is *exact*: whether 64-bit unsigned
// arithmetic would have computed the same value. Bit-vectors would model the machine directly, but
// Z3 is far too slow at multiplying them.

#pragma once

#include "models/prover/system.h"

namespace midden::models {

// The result of comparing two Numbers.
struct Truth {
  z3::expr value;
  z3::expr exact;
};

class Number {
 public:
  Number(std::uint64_t literal = 0) : value_(z3_context().int_val(literal)) {}
  explicit Number(z3::expr value) : value_(std::move(value)) {}

  const z3::expr& value() const { return value_; }
  // Says that no operation that led to the value overflowed, went below zero or divided by zero.
  const z3::expr& exact() const { return exact_; }

  friend Number operator+(const Number& a, const Number& b) {
    return checked(a.value_ + b.value_, a.exact_ && b.exact_);
  }
  friend Number operator-(const Number& a, const Number& b) {
    return checked(a.value_ - b.value_, a.exact_ && b.exact_);
  }
  friend Number operator*(const Number& a, const Number& b) {
    return checked(product(a.value_, b.value_), a.exact_ && b.exact_);
  }
  friend Number operator/(const Number& a, const Number& b) {
    return {a.value_ / b.value_, a.exact_ && b.exact_ && b.value_ != 0};
  }

  friend Number min(const Number& a, const Number& b) {
    return {z3::ite(b.value_ < a.value_, b.value_, a.value_), a.exact_ && b.exact_};
  }
  friend Number max(const Number& a, const Number& b) {
    return {z3::ite(a.value_ < b.value_, b.value_, a.value_), a.exact_ && b.exact_};
  }

  friend Number either(const z3::expr& condition, const Number& then, const Number& otherwise) {
    return {z3::ite(condition, then.value_, otherwise.value_),
            z3::ite(condition, then.exact_, otherwise.exact_)};
  }

  friend Truth operator<(const Number& a, const Number& b) {
    return {a.value_ < b.value_, a.exact_ && b.exact_};
  }
  friend Truth operator<=(const Number& a, const Number& b) {
    return {a.value_ <= b.value_, a.exact_ && b.exact_};
  }
  friend Truth operator>(const Number& a, const Number& b) { return b < a; }
  friend Truth operator>=(const Number& a, const Number& b) { return b <= a; }

 private:
  Number(z3::expr value, z3::expr exact) : value_(std::move(value)), exact_(std::move(exact)) {}

  // Returns a term that always equals a * b. When b is small, as a percentage is, the term also
  // states linear bounds on the product. Those save Z3 nearly all of its slow nonlinear reasoning.
  static z3::expr product(const z3::expr& a, const z3::expr& b) {
    if (a.is_numeral() || b.is_numeral()) return a * b;
    constexpr int small = 1000;
    return z3::ite(a >= 0 && b >= 0 && b <= small,
                   z3::min(z3::max(a * b, z3_context().int_val(0)), a * small), a * b);
  }
  static Number checked(const z3::expr& value, const z3::expr& exact) {
    return {value, exact && value >= 0 && value <= z3_context().int_val(UINT64_MAX)};
  }

  z3::expr value_;
  z3::expr exact_ = z3_context().bool_val(true);
};

inline Number unknown(const std::string& name) {
  return Number(z3_context().int_const(name.c_str()));
}

// These comparisons ignore exactness. They are for the model's own formulas, which are about
// mathematical integers.
inline z3::expr at_most(const Number& a, const Number& b) { return a.value() <= b.value(); }
inline z3::expr below(const Number& a, const Number& b) { return a.value() < b.value(); }
inline z3::expr equal(const Number& a, const Number& b) { return a.value() == b.value(); }
inline z3::expr within(const Number& a, const Number& low, const Number& high) {
  return at_most(low, a) && at_most(a, high);
}

}  // namespace midden::models
