// Starts the record of a run, and keeps its history.

#pragma once

#include <cstdint>
#include <string>

#include "fuzz/campaign/plan.h"
#include "fuzz/folder/build.h"

namespace midden::fuzz {

// "20300131-221500-4711": the time in UTC, and the seed.
std::string name_for_now(std::uint32_t seed);

// Its name sorts after those of the runs that this machine has made so far.
RunRecord begin_run_record(const Plan& plan, const Build& build, const Summary& so_far);

// Samples come ever more rarely, so that a history stays small however long its run.
bool is_sample_due(const RunRecord& run);
// To the last run.
void add_sample(Summary& summary);

}  // namespace midden::fuzz
