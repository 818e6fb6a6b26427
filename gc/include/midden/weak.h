// Weak and Ephemeron are references that do not keep their targets alive. Both are heap objects,
// and contain all the bookkeeping that a collection needs for them.
//
//   midden::Rooted<midden::Weak<Pair*>*> weak(mutator, midden::Weak<Pair*>::make(mutator, pair));
//   mutator.collect();
//   if (Pair* survivor = weak->get()) use(survivor);
//
// Every cycle processes references in this order. A minor treats all old objects as reachable, and
// an untraced promotion treats the young ones as reachable too.
//   1. Mark from the roots. An ephemeron's value is reachable if the ephemeron and its key are.
//   2. Clear the weak references to unmarked objects.
//   3. Queue the finalizers of unmarked objects, and mark from those objects. Then clear each
//      newly found weak reference, and each ephemeron, whose referent is still unmarked.
//   4. Drop the IDs of unmarked objects.
//
// Clearing writes the all-zero word. A word that does not refer into the heap is never cleared.

#pragma once

#include "midden/member.h"
#include "midden/mutator.h"
#include "midden/rooted.h"

namespace midden::inline MIDDEN_FLAVOUR {
namespace internal {

// The `next_` fields of both cells link the collector's work lists, and are null outside a pause.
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

  // Safepoint. Returns null if the heap is full.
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

// An Ephemeron keeps its value alive for as long as something else keeps its key alive, like one
// entry of a weak map.
template <Storable Key, Storable Value>
class Ephemeron {
 public:
  Ephemeron() = default;
  Ephemeron(const Ephemeron&) = delete;
  Ephemeron& operator=(const Ephemeron&) = delete;

  // Safepoint. Returns null if the heap is full.
  [[nodiscard]] static Ephemeron* make(Mutator& mutator, Handle<Key> key, Handle<Value> value) {
    auto* const ephemeron = mutator.make<Ephemeron>();
    if (ephemeron == nullptr) return nullptr;
    ephemeron->cell_.key = internal::load_slot(key.word());
    ephemeron->set_value(mutator, value.get());
    return ephemeron;
  }

  Key key() const { return internal::decode<Key>(cell_.key); }
  Value value() const { return internal::decode<Value>(internal::load_slot(cell_.value)); }

  // A value that is set after the key was cleared is held strongly, because a cleared key never
  // dies.
  void set_value(Mutator& mutator, Value value) {
    internal::store_owned(mutator, this, cell_.value, value);
  }

  static constexpr Layout layout() { return {"Ephemeron"}; }
  static constexpr auto midden_strength = internal::Strength::ephemeron;

 private:
  internal::EphemeronCell cell_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
