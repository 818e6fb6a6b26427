// Reads back what summary_json.h writes, in this release or any other. Each function throws
// Json::exception or BadValue if the value is of the wrong form.

#pragma once

#include <vector>

#include "fuzz/folder/summary.h"
#include "repro/report/outcome_json.h"

namespace midden::fuzz {

// These two take the summary of one run. A run's name is its file's, so it is left empty.
// Every tier, if the key is absent.
repro::Tier judged_from(const Json& json);
RunRecord run_from(const Json& json);
std::vector<Case> cases_from(const Json& json);

// Leaves the folder empty: a record's paths are for other readers, and a case's files are always
// those beside it.
Case case_from(const Json& json);
LineCoverage line_coverage_from(const Json& json);

}  // namespace midden::fuzz
