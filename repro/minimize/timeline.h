// The timeline of a failure: its preemptions, and the accesses that race across them.

#pragma once

#include <span>
#include <vector>

#include "repro/launch/launcher.h"

namespace midden::repro {

// In the order of time, with a letter for each word. Of many preemptions it keeps the last few.
std::vector<TimelineEvent> timeline_from(std::span<const ScheduleLine> recorded);

// Runs the file again, and gives the outcome's finding a timeline. Does nothing unless the file
// lists all its preemptions: among random ones, nothing tells which matter.
void add_timeline(Outcome& outcome, Launcher& launcher, const ScenarioFile& file,
                  const LaunchOptions& options);

}  // namespace midden::repro
