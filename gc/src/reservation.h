// Decides how much address space a heap reserves, and its limit if the Config gives none.

#pragma once

#include <cstddef>

#include "midden/config.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct HeapSize {
  std::size_t limit_bytes;
  std::size_t max_limit_bytes;  // the reservation, less the part that is for the quarantine
  std::size_t reserved_bytes;
};

// Requires a valid Config. Every size is a whole number of blocks, except a limit that the Config
// gave.
HeapSize choose_heap_size(const Config& config);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
