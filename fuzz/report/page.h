#pragma once

#include <string>

#include "fuzz/folder/build.h"
#include "fuzz/folder/summary.h"

namespace midden::fuzz {

// One HTML page, which loads nothing and runs nothing. It holds enough to act on each bug without
// the folder. `build` draws the heap of any case that was stored without a picture.
std::string print_page(const Summary& summary, const Build& build);

}  // namespace midden::fuzz
