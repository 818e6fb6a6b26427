// The collector's own small allocations. Each can fail, and none happens inside a pause.

#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "midden/internal/seam.h"
#include "platform/pages.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// For a request that the hooks have already been asked about.
template <class T>
T* new_granted_scratch(std::size_t count = 1) {
  T* const objects = new (std::nothrow) T[count];
  Hooks* const installed = hooks();
  if (installed != nullptr && objects != nullptr) {
    installed->note_held(static_cast<std::ptrdiff_t>(count * sizeof(T)));
  }
  return objects;
}

// `count` default-initialised objects, or null.
template <class T>
T* new_scratch(std::size_t count = 1) {
  return refused(Resource::scratch) ? nullptr : new_granted_scratch<T>(count);
}

// malloc may keep the addresses, so the pages are given back first.
template <class T>
void delete_scratch(T* objects, std::size_t count = 1) {
  static_assert(std::is_trivially_destructible_v<T>);
  if (Hooks* const installed = hooks()) {
    installed->note_held(-static_cast<std::ptrdiff_t>(count * sizeof(T)));
  }
  discard_pages(objects, count * sizeof(T));
  delete[] objects;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
