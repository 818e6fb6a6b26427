// Keeps one String for each text, without keeping any alive.
//
// It is a hash table of weak references. One that a collection has cleared stays where it is, as a
// tombstone, until the table is next rebuilt.

#pragma once

#include <cstddef>
#include <string_view>

#include "lox/objects.h"

namespace lox {

class Interner {
 public:
  explicit Interner(Mutator& mutator) : mutator_(mutator) {}

  // Safepoint, so `text` must not lie on the heap.
  String* intern(std::string_view text);

 private:
  using WeakString = midden::Weak<String*>;
  using Buckets = midden::Array<Member<WeakString*>>;

  String* find(std::string_view text, std::size_t hash) const;
  void make_room();
  void insert(Buckets& buckets, WeakString* weak);

  Mutator& mutator_;
  midden::Persistent<Buckets*> buckets_;  // a power of two; null at first
  std::size_t used_ = 0;                  // tombstones too
};

}  // namespace lox
