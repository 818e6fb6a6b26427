#pragma once

#include "fuzz/folder/build.h"
#include "fuzz/report/html.h"

namespace midden::fuzz {

// The page's section on one bug: what went wrong, the scenario, the heap, and the commands to run.
Html bug_section(const Bug& bug, std::size_t number, const Folder& folder, const Build& build);

}  // namespace midden::fuzz
