// An objective counts only if it was written down before the change, and has stayed as it was.

#pragma once

#include <filesystem>
#include <string>

#include "bench/driver/json_file.h"
#include "bench/driver/repository.h"

namespace midden::bench {

// Throws std::runtime_error, with the remedy, unless the repository's history shows that. `file` is
// named from the root, and `objective` is what it now holds.
void require_provenance(const Repository& repository, const std::filesystem::path& file,
                        const Json& objective, const std::string& parent);

}  // namespace midden::bench
