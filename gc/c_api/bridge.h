// Converts between the C API's opaque pointers and C++ objects. An opaque pointer is the address of
// the C++ object itself, so conversion is free and the C structs are never defined.

#pragma once

#include <type_traits>
#include <utility>

#include "midden/gc.h"
#include "midden/midden.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

static_assert(std::is_same_v<midden_word, Word>);

// Maps an opaque C struct to its C++ type. Each specialisation is here, or in the one file that
// uses it.
template <class Opaque>
struct Behind;

template <>
struct Behind<midden_heap> : std::type_identity<Heap> {};
template <>
struct Behind<midden_mutator> : std::type_identity<Mutator> {};
template <>
struct Behind<midden_type> : std::type_identity<Type> {};
template <>
struct Behind<midden_visitor> : std::type_identity<Visitor> {};

template <class Opaque>
using ObjectBehind = std::conditional_t<std::is_const_v<Opaque>,
                                        const typename Behind<std::remove_const_t<Opaque>>::type,
                                        typename Behind<std::remove_const_t<Opaque>>::type>;

template <class Opaque>
ObjectBehind<Opaque>* unwrap(Opaque* opaque) {
  return reinterpret_cast<ObjectBehind<Opaque>*>(opaque);
}

template <class Opaque>
Opaque* wrap(ObjectBehind<Opaque>* object) {
  return reinterpret_cast<Opaque*>(object);
}

// Returns a new object, which the caller owns.
template <class Opaque, class Object = ObjectBehind<Opaque>, class... Args>
Opaque* create(Args&&... args) {
  return wrap<Opaque>(new Object(std::forward<Args>(args)...));
}

inline internal::MutatorState& state_behind(midden_mutator* mutator) {
  return state_of(*unwrap(mutator));
}

// A C enumerator has the value of its C++ counterpart, so a cast converts either way.
template <class CEnum, class Enum>
constexpr bool same_value(CEnum c_enumerator, Enum enumerator) {
  return static_cast<Enum>(c_enumerator) == enumerator;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
