// Converts between midden_config and Config. heaps.cpp handles the observer.

#pragma once

#include "midden/config.h"
#include "midden/midden.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

// Leaves the strings null, because a Config's strings need not be NUL-terminated.
midden_config to_c(const Config& config);

// The result points into `config`'s strings and `zeal_at`. Throws std::invalid_argument for a value
// that a Config cannot represent; the Heap checks the ranges.
Config from_c(const midden_config& config);

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
