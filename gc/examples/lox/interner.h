// Interns strings, so that equal texts share one String, without keeping any String alive.
//
// The interner is a hash table of weak references. A cleared reference stays as a tombstone until
// the table is next rebuilt.

#pragma once

#include <cstddef>
#include <string_view>

#include "lox/objects.h"

namespace lox {

class Interner {
 public:
  explicit Interner(Mutator& mutator) : mutator_(mutator) {}

  // Safepoint. `text` must not point into the heap, because it would go stale.
  String* intern(std::string_view text);

 private:
  using WeakString = midden::Weak<String*>;
  using Buckets = midden::Array<Member<WeakString*>>;

  String* find(std::string_view text, std::size_t hash) const;
  void make_room();
  void insert(Buckets& buckets, WeakString* weak);

  Mutator& mutator_;
  midden::Persistent<Buckets*> buckets_;  // null at first; the length is a power of two
  std::size_t used_ = 0;                  // buckets in use, including tombstones
};

}  // namespace lox
