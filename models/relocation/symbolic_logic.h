// The Logic in which the protocol's values are Z3 terms.

#pragma once

#include <fmt/format.h>

#include <set>
#include <type_traits>
#include <utility>
#include <vector>

#include "models/prover/system.h"
#include "models/relocation/vocabulary.h"

namespace midden::models {

enum class Universe : std::uint8_t {
  unbounded,  // uninterpreted sorts and functions, for proofs
  small,      // three addresses, objects and IDs; two helpers, slots and blocks; for searches
};

template <class T>
inline constexpr const char* sort_name = nullptr;
template <>
inline constexpr const char* sort_name<Address> = "Address";
template <>
inline constexpr const char* sort_name<Object> = "Object";
template <>
inline constexpr const char* sort_name<Slot> = "Slot";
template <>
inline constexpr const char* sort_name<Helper> = "Helper";
template <>
inline constexpr const char* sort_name<Block> = "Block";

// In the small universe.
template <class T>
inline constexpr unsigned bits_of = 1;
template <>
inline constexpr unsigned bits_of<Address> = 2;
template <>
inline constexpr unsigned bits_of<Object> = 2;
template <>
inline constexpr unsigned bits_of<Id> = 2;
template <>
inline constexpr unsigned bits_of<Use> = 3;
template <>
inline constexpr unsigned bits_of<Phase> = 3;

template <Universe universe, class T>
class Term {
  static constexpr bool is_truth = std::is_same_v<T, bool>;
  static constexpr bool is_opaque = universe == Universe::unbounded && sort_name<T> != nullptr;
  static constexpr bool is_integer = universe == Universe::unbounded && std::is_same_v<T, Id>;

 public:
  // Of an uninterpreted sort, only the default can be written.
  Term(T constant = {}) : expr_(literal(static_cast<int>(constant))) {}
  explicit Term(z3::expr expr) : expr_(std::move(expr)) {}
  static Term unknown(const std::string& name) {
    return Term(z3_context().constant(name.c_str(), sort()));
  }

  static z3::sort sort() {
    if constexpr (is_truth) return z3_context().bool_sort();
    if constexpr (is_opaque) return z3_context().uninterpreted_sort(sort_name<T>);
    return is_integer ? z3_context().int_sort() : z3_context().bv_sort(bits_of<T>);
  }

  // Requires the small universe.
  static std::vector<T> every_value() {
    std::vector<T> values;
    for (unsigned i = 0; i != 1U << bits_of<T>; ++i) values.push_back(static_cast<T>(i));
    return values;
  }

  const z3::expr& expr() const { return expr_; }
  void append_terms_to(std::vector<z3::expr>& terms) const { terms.push_back(expr_); }
  Symbol as_symbol(std::string name) const {
    return {std::move(name), expr_,
            [](std::uint64_t value) { return print(static_cast<T>(value)); }};
  }

  using Truth = Term<universe, bool>;
  friend Truth operator==(const Term& a, const Term& b) { return Truth(a.expr_ == b.expr_); }
  friend Truth operator!=(const Term& a, const Term& b) { return Truth(a.expr_ != b.expr_); }
  friend Truth operator<(const Term& a, const Term& b) {
    return Truth(is_integer ? a.expr_ < b.expr_ : z3::ult(a.expr_, b.expr_));
  }
  friend Term operator&&(const Term& a, const Term& b) { return Term(a.expr_ && b.expr_); }
  friend Term operator||(const Term& a, const Term& b) { return Term(a.expr_ || b.expr_); }
  friend Term operator!(const Term& a) { return Term(!a.expr_); }
  friend Term implies(const Term& a, const Term& b) { return Term(z3::implies(a.expr_, b.expr_)); }

 private:
  static z3::expr literal(int value) {
    if constexpr (is_truth) return z3_context().bool_val(value != 0);
    if constexpr (is_opaque) return unknown(fmt::format("no_{}", sort_name<T>)).expr_;
    return z3_context().num_val(value, sort());
  }

  z3::expr expr_;
};

// Nested calls need different names.
template <Universe universe, class T, class Predicate>
Term<universe, bool> for_every(const char* name, Predicate holds) {
  using Value = Term<universe, T>;
  if constexpr (universe == Universe::unbounded) {
    const Value any = Value::unknown(name);
    return Term<universe, bool>(z3::forall(any.expr(), holds(any).expr()));
  } else {
    Term<universe, bool> all = true;
    for (const T value : Value::every_value()) all = all && holds(Value(value));
    return all;
  }
}

// In the small universe, a term for each key. Otherwise one term, in which the key is a
// placeholder.
template <Universe universe, class K, class V>
class TermMap {
  using Key = Term<universe, K>;
  using Value = Term<universe, V>;

 public:
  TermMap() {
    if constexpr (universe == Universe::unbounded) {
      entries_.emplace_back(Key::unknown("key"), Value{});
    } else {
      for (const K key : Key::every_value()) entries_.emplace_back(key, Value{});
    }
  }

  // Gives the unknowns, in the small universe.
  std::vector<Symbol> make_unknown(const char* name) {
    std::vector<Symbol> symbols;
    if constexpr (universe == Universe::unbounded) {
      auto& [key, value] = entries_.front();
      value = Value(z3_context().function(name, Key::sort(), Value::sort())(key.expr()));
    } else {
      for (const K key : Key::every_value()) {
        const std::string entry = fmt::format("{}[{}]", name, print(key));
        const Value value = Value::unknown(entry);
        entries_[symbols.size()].second = value;
        symbols.push_back(value.as_symbol(entry));
      }
    }
    return symbols;
  }

  void append_terms_to(std::vector<z3::expr>& terms) const {
    for (const auto& [key, value] : entries_) terms.push_back(value.expr());
  }

  Value operator[](const Key& wanted) const {
    z3::expr result = entries_.front().second.expr();
    if constexpr (universe == Universe::unbounded) {
      z3::expr_vector from(z3_context());
      z3::expr_vector to(z3_context());
      from.push_back(entries_.front().first.expr());
      to.push_back(wanted.expr());
      return Value(result.substitute(from, to));
    }
    for (const auto& [key, value] : entries_) {
      result = z3::ite(wanted.expr() == key.expr(), value.expr(), result);
    }
    return Value(result);
  }

  void set(const Key& changed, const Value& to) {
    for (auto& [key, value] : entries_) {
      value = Value(z3::ite(key.expr() == changed.expr(), to.expr(), value.expr()));
    }
  }

  void clear() { *this = {}; }

  template <class Predicate>
  Term<universe, bool> all(Predicate holds, const char* name = "each") const {
    return for_every<universe, K>(name, [&](const Key& key) {
      const Value value = (*this)[key];
      return value == Value{} || holds(key, value);
    });
  }

  template <class Function>
  void change_each(Function changed) {
    for (auto& [key, value] : entries_) {
      value = Value(z3::ite((value == Value{}).expr(), value.expr(), changed(key, value).expr()));
    }
  }

 private:
  std::vector<std::pair<Key, Value>> entries_;
};

// Gathers one step's rules into its guard.
template <Universe universe>
class SymbolicLogic {
 public:
  template <class T>
  using Value = Term<universe, T>;
  template <class K, class V>
  using Map = TermMap<universe, K, V>;

  explicit SymbolicLogic(std::set<Rule> waived) : waived_(std::move(waived)) {}

  template <class T>
  static Value<T> choose(const Value<bool>& condition, const std::type_identity_t<Value<T>>& then,
                         const Value<T>& otherwise) {
    return Value<T>(z3::ite(condition.expr(), then.expr(), otherwise.expr()));
  }

  static Value<Block> block_of(const Value<Address>& at) {
    if constexpr (universe == Universe::small) return Value<Block>(at.expr().extract(1, 1));
    return Value<Block>(
        z3_context().function("block_of", Value<Address>::sort(), Value<Block>::sort())(at.expr()));
  }

  void begin(Step step) { step_ = step; }
  void require(Rule rule, const Value<bool>& holds) {
    if (!waived_.contains(rule)) guard_ = guard_ && holds;
  }

  Step step() const { return step_; }
  const z3::expr& guard() const { return guard_.expr(); }

 private:
  std::set<Rule> waived_;
  Step step_{};
  Value<bool> guard_ = true;
};

}  // namespace midden::models
