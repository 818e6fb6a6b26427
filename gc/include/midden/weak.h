// References that do not keep their objects alive. Both kinds are objects on the heap, and carry
// all the bookkeeping that a collection needs for them.
//
//   midden::Rooted<midden::Weak<Pair*>*> weak(mutator, midden::Weak<Pair*>::make(mutator, pair));
//   mutator.collect();
//   if (Pair* survivor = weak->get()) use(survivor);
//
// Every cycle goes in this order. A minor takes all old objects for reachable, and one that
// promotes untraced takes the young ones for reachable too.
//   1. Mark from the roots. An ephemeron's value is reachable if the ephemeron and its key are.
//   2. Clear the weak references to unmarked objects.
//   3. Queue the finalizers of unmarked objects, and mark what that revives. Then clear the weak
//      references found on the way, and all ephemerons, whose referents are still unmarked.
//   4. Drop the IDs of unmarked objects.
//
// Clearing leaves the all-zero word. A word that is no reference into the heap is never cleared.

#pragma once

#include "midden/member.h"
#include "midden/mutator.h"
#include "midden/rooted.h"

namespace midden::inline MIDDEN_FLAVOUR {
namespace internal {

// The links are null outside a pause.
struct WeakCell {
  Word target;
  WeakCell* next_found;
};

struct EphemeronCell {
  Word key;
  Word value;
  EphemeronCell* next_found;
  Word next_waiting;
};

}  // namespace internal

template <Storable T>
class Weak {
 public:
  Weak() = default;
  Weak(const Weak&) = delete;
  Weak& operator=(const Weak&) = delete;

  // Safepoint. Null if there is no room.
  [[nodiscard]] static Weak* make(Mutator& mutator, Handle<T> target) {
    auto* const weak = mutator.make<Weak>();
    if (weak != nullptr) weak->cell_.target = internal::load_slot(target.word());
    return weak;
  }

  T get() const { return internal::decode<T>(cell_.target); }

  static constexpr Layout layout() { return {"Weak"}; }
  static constexpr auto midden_strength = internal::Strength::weak;

 private:
  internal::WeakCell cell_;
};

// Holds its value for as long as something else holds its key: one entry of a weak map.
template <Storable Key, Storable Value>
class Ephemeron {
 public:
  Ephemeron() = default;
  Ephemeron(const Ephemeron&) = delete;
  Ephemeron& operator=(const Ephemeron&) = delete;

  // Safepoint. Null if there is no room.
  [[nodiscard]] static Ephemeron* make(Mutator& mutator, Handle<Key> key, Handle<Value> value) {
    auto* const ephemeron = mutator.make<Ephemeron>();
    if (ephemeron == nullptr) return nullptr;
    ephemeron->cell_.key = internal::load_slot(key.word());
    ephemeron->set_value(mutator, value.get());
    return ephemeron;
  }

  Key key() const { return internal::decode<Key>(cell_.key); }
  Value value() const { return internal::decode<Value>(internal::load_slot(cell_.value)); }

  // A cleared key is no reference, so a value that is set after clearing is held for good.
  void set_value(Mutator& mutator, Value value) {
    internal::store_owned(mutator, this, cell_.value, value);
  }

  static constexpr Layout layout() { return {"Ephemeron"}; }
  static constexpr auto midden_strength = internal::Strength::ephemeron;

 private:
  internal::EphemeronCell cell_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
