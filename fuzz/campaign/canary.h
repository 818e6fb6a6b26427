#pragma once

#include "fuzz/campaign/worker.h"

namespace midden::fuzz {

// Sends a canary through a lane, to prove that the lane can detect and report a failure. The lane's
// worker runs in a scratch campaign folder, and its runner is told to make a mistake on purpose
// (repro/runner/sabotage.h). The worker must crash, and triage must replay its input and store the
// expected finding.
//
// Returns null if all of that happened, and otherwise says what happened instead. Throws
// EnvironmentError if the machine kept the lane from running.
std::optional<std::string> why_canary_was_missed(Lane lane, const Workspace& workspace);

}  // namespace midden::fuzz
