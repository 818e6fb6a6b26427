// The same steps, done to other objects.

#pragma once

#include <cstdint>

#include "repro/scenario/scenario.h"

namespace midden::repro {

// Draws each root that a step names from those that its thread names. An `alloc` keeps its own, so
// that no object is lost by being overwritten.
Scenario rewired(Scenario scenario, std::uint64_t seed);

}  // namespace midden::repro
