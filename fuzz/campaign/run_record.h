// Creates the record of a run, and samples the run's progress for the charts.

#pragma once

#include "fuzz/campaign/plan.h"
#include "fuzz/folder/build.h"

namespace midden::fuzz {

// Returns the current time in UTC and the seed, as in "20300131-221500-4711".
std::string name_for_now(std::uint32_t seed);

// Runs are ordered by name, and a name starts with the time. So if the folder has a run that began
// in this same second, this waits for the next second.
RunRecord begin_run_record(const Plan& plan, const Build& build, const Summary& so_far);

// The gap between samples grows with the run, so that even a long run has a small history.
bool is_sample_due(const RunRecord& run);
// Adds a sample to the history of the summary's last run.
void add_sample(Summary& summary);

}  // namespace midden::fuzz
