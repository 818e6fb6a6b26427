#pragma once

#include "fuzz/campaign/plan.h"
#include "fuzz/folder/build.h"
#include "fuzz/folder/folder_lock.h"
#include "fuzz/folder/summary.h"

namespace midden::fuzz {

// Adds one run to the campaign that `so_far` sums up, and gives the new sum. It fuzzes until the
// plan is met or an interrupt is requested (console.h), with progress on stderr.
//
// Throws std::runtime_error if a worker cannot start or the disk is full. However it ends, no
// worker outlives the call, and the folder can be resumed.
Summary run_campaign(const Plan& plan, const Build& build, const FolderLock& lock, Summary so_far);

}  // namespace midden::fuzz
