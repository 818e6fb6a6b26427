// Finds out how many jobs this process can usefully run at once.

#pragma once

#include <cstddef>

namespace midden::inline support {

// Returns the number of cores in this process's affinity mask, or its CPU quota if that is less.
// The result is at least one.
std::size_t usable_cores();

}  // namespace midden::inline support
