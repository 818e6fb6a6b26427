// The collector's own small allocations. Each can fail, and none happens inside a pause.

#pragma once

#include <cstddef>
#include <new>

#include "midden/internal/seam.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

// `count` value-initialised objects, or null.
template <class T>
T* new_scratch(std::size_t count = 1) {
  if (refused(Resource::scratch)) return nullptr;
  T* const objects = new (std::nothrow) T[count]();
  Hooks* const installed = hooks();
  if (installed != nullptr && objects != nullptr) {
    installed->note_held(static_cast<std::ptrdiff_t>(count * sizeof(T)));
  }
  return objects;
}

template <class T>
void delete_scratch(T* objects, std::size_t count = 1) {
  if (Hooks* const installed = hooks()) {
    installed->note_held(-static_cast<std::ptrdiff_t>(count * sizeof(T)));
  }
  delete[] objects;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
