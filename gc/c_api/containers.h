#pragma once

#include "midden/type.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

// Returns whether `type` is that of a vector, a map, or their backing storage.
bool is_container_type(const Type& type);

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
