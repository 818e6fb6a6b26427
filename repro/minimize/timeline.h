// Builds the timeline of a race: its preemptions, and the accesses that race across each of them.

#pragma once

#include <span>
#include <vector>

#include "repro/launch/launcher.h"

namespace midden::repro {

// Sorts the notes by time, and names each shared word with a letter. If there are many preemptions,
// only the last few are kept.
std::vector<TimelineEvent> timeline_from(std::span<const ScheduleLine> recorded);

// Runs the file again, and adds a timeline to the outcome's finding. It does nothing unless the
// file lists all its preemptions, because there is no telling which of many random ones matter.
void add_timeline(Outcome& outcome, Launcher& launcher, const ScenarioFile& file,
                  LaunchOptions options);

}  // namespace midden::repro
