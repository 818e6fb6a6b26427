// The number type on which the collector's policy templates run under Z3.
//
// It is an unbounded integer that remembers whether 64-bit unsigned arithmetic would have given the
// same. Bit-vectors would say so themselves, but Z3 cannot multiply them in time.

#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "models/prover/system.h"

namespace midden::models {

// The outcome of a comparison.
struct Truth {
  z3::expr value;
  z3::expr exact;
};

class Number {
 public:
  Number(std::uint64_t literal = 0) : Number(z3_context().int_val(literal), always()) {}
  static Number unknown(const std::string& name) {
    return {z3_context().int_const(name.c_str()), always()};
  }

  const z3::expr& value() const { return value_; }
  // Nothing on the way to the value overflowed, went below zero or divided by zero.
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

  static z3::expr always() { return z3_context().bool_val(true); }
  // This is a × b. Spelling out its bounds, where b is as small as a percentage, spares Z3 nearly
  // all nonlinear reasoning.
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
  z3::expr exact_;
};

// For a model's own statements, which are about integers and cannot overflow.
inline z3::expr at_most(const Number& a, const Number& b) { return a.value() <= b.value(); }
inline z3::expr below(const Number& a, const Number& b) { return a.value() < b.value(); }
inline z3::expr equal(const Number& a, const Number& b) { return a.value() == b.value(); }
inline z3::expr within(const Number& a, const Number& low, const Number& high) {
  return at_most(low, a) && at_most(a, high);
}

}  // namespace midden::models
