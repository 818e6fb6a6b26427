// Recycles small mappings from run to run. Mapping and faulting in fresh pages for each heap would
// cost many times what its scenario does.

#pragma once

#include <cstddef>

namespace midden::repro {

// Null for a size that is better left to the OS. The rest is aligned for any block size.
std::byte* lend_pages(std::size_t bytes);
void take_back_pages(std::byte* memory, std::size_t bytes);

}  // namespace midden::repro
