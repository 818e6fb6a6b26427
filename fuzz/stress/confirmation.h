// Tells a difference that forced collections cause from one that the clock, chance or the machine
// does.
//
// The failing recipe is replayed in turns with a control. That has the same instruments and is at
// least as slow, but forces no collection. If collections made no difference, each failure would be
// as likely to fall on a control as on a replay. So ten failed replays and no failed control are
// chance once in a thousand times at most.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "fuzz/stress/failure.h"

namespace midden::stress {

// A run that differed from the plain one.
struct Suspect {
  Failure failure;
  Recipe recipe;
  std::chrono::milliseconds running_time;
};

// Why the failure cannot be put down to forced collections, if it cannot. A timeout is not
// replayed, as each replay would take the whole limit.
std::optional<std::string> doubt_about(const Suspect& suspect, const Subject& subject,
                                       const Baseline& baseline, std::size_t jobs);

// For a run that forced no collection, and yet differed from the plain one.
std::string describe_unforced(const Failure& difference, const Recipe& recipe);

}  // namespace midden::stress
