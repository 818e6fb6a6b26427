#pragma once

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"
#include "fuzz/campaign/summary.h"

namespace midden::fuzz {

// Fuzzes until the plan is met, or until SIGINT or SIGTERM, with progress on stderr. No worker
// outlives the call. Throws std::runtime_error if a worker cannot start or a file cannot be
// written.
Summary run_campaign(const Plan& plan, const Folder& folder);

}  // namespace midden::fuzz
