// A campaign's summary, for a program. A key, once here, stays and keeps its meaning.

#pragma once

#include <string>

#include "fuzz/campaign/summary.h"

namespace midden::fuzz {

// Each gives one line. The two records are stored in the folder, and name files relative to it.
std::string print_summary_json(const Summary& summary);
std::string print_run_record(const Summary& summary);
std::string print_finding_record(const Bug& bug, const Folder& folder);

}  // namespace midden::fuzz
