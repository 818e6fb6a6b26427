// Stable IDs: an object's identity, for hashing or for naming it outside the heap.
//
//   const midden::ObjectId id = midden::id_of(mutator, pair);
//   mutator.collect();
//   void* same = midden::find(mutator, id);
//
// An ID is unique in the process and never reused. No move or resurrection changes it, and it does
// not keep its object alive. Objects without one pay nothing. Each call takes a lock, and none is a
// safepoint.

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

}  // namespace midden::inline MIDDEN_FLAVOUR
