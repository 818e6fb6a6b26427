#pragma once

#include <cstdint>

#include "repro/scenario/scenario.h"

namespace midden::repro {

// The same steps under another schedule, which depends on nothing but the seed.
Scenario rescheduled(Scenario scenario, std::uint64_t seed);

}  // namespace midden::repro
