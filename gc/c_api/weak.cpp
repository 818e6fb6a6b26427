// Weak references and ephemerons.

#include "bridge.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

template <>
struct Behind<midden_weak> : std::type_identity<Weak<Word>> {};
template <>
struct Behind<midden_ephemeron> : std::type_identity<Ephemeron<Word, Word>> {};

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api

using namespace midden::c_api;

midden_weak* midden_allocate_weak(midden_mutator* mutator, midden_word target) noexcept {
  midden::Mutator& self = *unwrap(mutator);
  const midden::Rooted rooted_target(self, target);
  return wrap<midden_weak>(ObjectBehind<midden_weak>::make(self, rooted_target));
}

midden_word midden_weak_get(const midden_weak* weak) noexcept { return unwrap(weak)->get(); }

midden_ephemeron* midden_allocate_ephemeron(midden_mutator* mutator, midden_word key,
                                            midden_word value) noexcept {
  midden::Mutator& self = *unwrap(mutator);
  const midden::Rooted rooted_key(self, key);
  const midden::Rooted rooted_value(self, value);
  return wrap<midden_ephemeron>(
      ObjectBehind<midden_ephemeron>::make(self, rooted_key, rooted_value));
}

midden_word midden_ephemeron_key(const midden_ephemeron* ephemeron) noexcept {
  return unwrap(ephemeron)->key();
}

midden_word midden_ephemeron_value(const midden_ephemeron* ephemeron) noexcept {
  return unwrap(ephemeron)->value();
}

void midden_ephemeron_set_value(midden_mutator* mutator, midden_ephemeron* ephemeron,
                                midden_word value) noexcept {
  unwrap(ephemeron)->set_value(*unwrap(mutator), value);
}
