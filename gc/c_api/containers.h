#pragma once

#include "midden/type.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

// Whether it is the type of a vector or a map, or of the storage behind one.
bool is_container_type(const Type& type);

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
