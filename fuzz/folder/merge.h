#pragma once

#include <span>
#include <string>
#include <vector>

#include "fuzz/folder/folder.h"

namespace midden::fuzz {

// Adds the runs, findings and corpora of `parts` to `into`, which may be a new folder. The parts
// are not changed, and adding a part twice has no further effect. If the merge is cut short, `into`
// cannot pass until the merge is repeated.
//
// Returns a warning for each record or part that was skipped. Throws std::runtime_error, before it
// writes anything, if a part is not a campaign's folder, if `into` lies inside a part, or if `into`
// is the only part.
std::vector<std::string> merge_folders(std::span<const Folder> parts, const Folder& into);

}  // namespace midden::fuzz
