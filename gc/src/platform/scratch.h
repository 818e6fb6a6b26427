// The collector's own small allocations. Any of them can fail, and none happens inside a pause.

#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "midden/internal/seam.h"
#include "platform/pages.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// Like new_scratch, for a caller that has already checked refused(Resource::scratch).
template <class T>
T* new_granted_scratch(std::size_t count = 1) {
  T* const objects = new (std::nothrow) T[count];
  Hooks* const installed = hooks();
  if (installed != nullptr && objects != nullptr) {
    installed->note_held(static_cast<std::ptrdiff_t>(count * sizeof(T)));
  }
  return objects;
}

// Returns `count` default-initialised objects, or null if there is no memory.
template <class T>
T* new_scratch(std::size_t count = 1) {
  return refused(Resource::scratch) ? nullptr : new_granted_scratch<T>(count);
}

// The pages are returned to the OS first, because malloc may keep them after the delete.
template <class T>
void delete_scratch(T* objects, std::size_t count = 1) {
  static_assert(std::is_trivially_destructible_v<T>);
  if (Hooks* const installed = hooks()) {
    installed->note_held(-static_cast<std::ptrdiff_t>(count * sizeof(T)));
  }
  discard_pages(static_cast<void*>(objects), count * sizeof(T));
  delete[] objects;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
