// Object IDs, which stay the same when objects move. Use an ID to hash an object, or to name it
// outside the heap.
//
//   const midden::ObjectId id = midden::id_of(mutator, pair);
//   mutator.collect();
//   void* same = midden::find(mutator, id);
//
// An ID is unique in the process, is never reused, and survives resurrection by a finalizer. It
// does not keep its object alive, and objects without one pay nothing.
//
// None of these functions is a safepoint. Assigning an ID takes a lock, and looking one up almost
// never does. Each ID counts as 128 bytes against the heap limit.

#pragma once

#include <cstdint>

#include "midden/mutator.h"

namespace midden::inline MIDDEN_FLAVOUR {

enum class ObjectId : std::uint64_t { none = 0 };

// Returns the object's ID, and assigns one on the first call. Returns `none` if there is no memory
// to record it.
[[nodiscard]] ObjectId id_of(Mutator& mutator, const void* object);

// Returns the object's ID, or `none` if it has none yet.
ObjectId peek_id(Mutator& mutator, const void* object);

// Returns the object with this ID, even if it is unreachable. Returns null once a collection has
// freed the object, or if the ID belongs to another heap.
void* find(Mutator& mutator, ObjectId id);

// Returns the object that a pointer or a tagged word refers to. Returns null if the value does not
// refer into this heap, and so cannot have an ID.
template <Storable T>
void* object_in(Mutator& mutator, T value) {
  const internal::HeapGeometry& geometry = state_of(mutator).geometry;
  const Word word = internal::encode(value, geometry.encoding);
  if (!geometry.refers_into_heap(word)) return nullptr;
  return reinterpret_cast<void*>(geometry.encoding.address_in(word));
}

}  // namespace midden::inline MIDDEN_FLAVOUR
