// A campaign's summary, for a terminal.

#pragma once

#include <optional>
#include <string>

#include "fuzz/folder/summary.h"

namespace midden::fuzz {

// One line, without its newline. `planned` is the time that the last run is to take.
std::string describe_progress(const Summary& summary, std::optional<Seconds> planned);

// Whole lines, from FAIL to the command that replays it.
std::string describe_bug(const Bug& bug);

// Whole lines: each bug, what was exercised, and last of all the verdict.
std::string describe_summary(const Summary& summary, const std::filesystem::path& page);

}  // namespace midden::fuzz
