// An objective counts only if it was committed before the change, and has not been edited since.

#pragma once

#include "bench/driver/repository.h"

namespace midden::bench {

// Checks that against git's history, and returns the commit that added the objective. Throws
// std::runtime_error, with the remedy, if the check fails. `file` is relative to the repository's
// root, and `objective` is what the file holds now.
std::string require_provenance(const Repository& repository, const std::filesystem::path& file,
                               const Json& objective);

}  // namespace midden::bench
