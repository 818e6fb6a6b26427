#pragma once

#include <optional>
#include <string>

#include "fuzz/campaign/worker.h"

namespace midden::fuzz {

// Proves that a lane can detect and report a failure. Its own worker runs with a runner that makes
// a mistake on purpose (repro/runner/sabotage.h), in a campaign folder of its own under work/. The
// worker must die, and triage must replay its input and store the expected finding.
//
// Null if all that happened. Otherwise, what happened instead. Throws EnvironmentError if the
// machine kept the lane from trying.
std::optional<std::string> why_canary_was_missed(Lane lane, const Site& site);

}  // namespace midden::fuzz
