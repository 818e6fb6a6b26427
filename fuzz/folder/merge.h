#pragma once

#include <span>
#include <string>
#include <vector>

#include "fuzz/folder/folder.h"

namespace midden::fuzz {

// Adds the runs, findings and corpora of `parts`, which are left as they are, to `into`, which may
// be new. Adding a part twice changes nothing. Until the merge has ended, `into` cannot pass.
//
// Gives a warning for each record or part that it passed over. Throws std::runtime_error, before it
// writes anything, if a part is not a campaign's folder, holds `into`, or is the only one and is
// `into`.
std::vector<std::string> merge_folders(std::span<const Folder> parts, const Folder& into);

}  // namespace midden::fuzz
