// Converts between the C API's opaque pointers and C++ objects. An opaque pointer is the address of
// the C++ object itself, so conversion is free and the C structs are never defined.

#pragma once

#include <type_traits>
#include <utility>

#include "midden/gc.h"
#include "midden/midden.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

static_assert(std::is_same_v<midden_word, Word>);

class HeldWord;
class NamedRootCallback;

// The C++ type behind each opaque C struct. These functions are never defined or called.
Heap* behind(const midden_heap*);
Mutator* behind(const midden_mutator*);
Type* behind(const midden_type*);
Visitor* behind(const midden_visitor*);
internal::RootedNode* behind(const midden_root*);
HeldWord* behind(const midden_persistent*);
NamedRootCallback* behind(const midden_root_callback*);
Weak<Word>* behind(const midden_weak*);
Ephemeron<Word, Word>* behind(const midden_ephemeron*);
HeapVector<Word>* behind(const midden_vector*);

// A midden_map may be either of these.
using StrongMap = IdentityMap<Word, Word>;
using WeakMap = WeakIdentityMap<Word, Word>;

template <class Opaque,
          class Object = std::remove_pointer_t<decltype(behind(std::declval<Opaque*>()))>>
using ObjectBehind = std::conditional_t<std::is_const_v<Opaque>, const Object, Object>;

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
