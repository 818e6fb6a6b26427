// A midden_config and a Config, each from the other. The observer is left to the heap.

#pragma once

#include "midden/config.h"
#include "midden/midden.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

// Leaves the strings null, as a Config's need not end with a zero.
midden_config to_c(const Config& config);

// Views the strings and the list. Throws std::invalid_argument for what a Config cannot even hold;
// the Heap checks the ranges.
Config from_c(const midden_config& config);

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
