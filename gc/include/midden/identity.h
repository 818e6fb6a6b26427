// Stable IDs: an object's identity, for hashing or for naming it outside the heap.
//
//   const midden::ObjectId id = midden::id_of(mutator, pair);
//   mutator.collect();
//   void* same = midden::find(mutator, id);
//
// An ID is unique in the process and never reused. No move or resurrection changes it, and it does
// not keep its object alive. Objects without one pay nothing. Each call that deals in IDs takes a
// lock, and none is a safepoint.

#pragma once

#include <cstdint>

#include "midden/mutator.h"

namespace midden::inline MIDDEN_FLAVOUR {

enum class ObjectId : std::uint64_t { none = 0 };

// Assigns the ID on the first request. `none` if its bookkeeping cannot be allocated.
[[nodiscard]] ObjectId id_of(Mutator& mutator, const void* object);

// `none` if the object has no ID yet.
ObjectId peek_id(Mutator& mutator, const void* object);

// The object, reachable or not, until a collection frees it. Null from then on, and for the IDs of
// other heaps.
void* find(Mutator& mutator, ObjectId id);

// The object that a pointer or a tagged word refers to. Null if it refers to none in this heap, and
// so can have no ID.
template <Storable T>
void* object_in(Mutator& mutator, T value) {
  const internal::HeapGeometry& geometry = state_of(mutator).geometry;
  const Word word = internal::encode(value, geometry.encoding);
  if (!geometry.refers_into_heap(word)) return nullptr;
  return reinterpret_cast<void*>(geometry.encoding.address_in(word));
}

}  // namespace midden::inline MIDDEN_FLAVOUR
