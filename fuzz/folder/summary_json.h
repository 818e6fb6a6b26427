// A campaign's summary, for a program. A key, once here, stays and keeps its meaning.

#pragma once

#include <filesystem>

#include "fuzz/folder/summary.h"
#include "repro/report/outcome_json.h"

namespace midden::fuzz {

// Files are named relative to `base`, or as they are if it is empty.
Json json_of(const Summary& summary, const std::filesystem::path& base);
Json json_of(const Case& found, const std::filesystem::path& base);
Json json_of(const Tally& tally);
Json json_of(const LineCoverage& coverage);

}  // namespace midden::fuzz
