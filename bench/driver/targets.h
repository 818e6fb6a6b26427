// What Midden aims for beside its peers.

#pragma once

#include <vector>

#include "bench/driver/race.h"

namespace midden::bench {

// A target whose peer is missing is vacuous.
std::vector<Check> judge_targets(const Race& race);

}  // namespace midden::bench
