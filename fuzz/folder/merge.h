#pragma once

#include <span>

#include "fuzz/folder/folder.h"

namespace midden::fuzz {

// Adds the runs, findings and corpora of `parts`, which are left as they are, to `into`, which may
// be new. Adding a part twice changes nothing. Throws std::runtime_error, before it writes
// anything, if a part is not a campaign's folder.
void merge_folders(std::span<const Folder> parts, const Folder& into);

}  // namespace midden::fuzz
