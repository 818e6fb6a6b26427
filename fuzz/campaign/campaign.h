#pragma once

#include "fuzz/campaign/plan.h"
#include "fuzz/folder/build.h"
#include "fuzz/folder/folder_lock.h"

namespace midden::fuzz {

// Adds one run to the campaign that `so_far` describes, and returns the new summary. It fuzzes
// until the plan is done or an interrupt is requested (console.h), and shows its progress on
// stderr.
//
// Throws std::runtime_error if a worker cannot start or the disk is full. However the call ends, no
// worker outlives it, and the campaign can be resumed.
Summary run_campaign(const Plan& plan, const Build& build, const FolderLock& lock, Summary so_far);

}  // namespace midden::fuzz
