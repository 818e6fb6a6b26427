#pragma once

#include <cstddef>

#include "fuzz/folder/bug.h"
#include "fuzz/folder/build.h"
#include "fuzz/report/html.h"

namespace midden::fuzz {

// The page's account of one bug: what went wrong, its scenario, its heap, and what to run.
Html bug_section(const Bug& bug, std::size_t number, const Folder& folder, const Build& build);

}  // namespace midden::fuzz
