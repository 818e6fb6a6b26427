// Estimates the time and memory that a scenario needs, from its text alone. The limits, the fuzz
// budget and the hang timeouts all rest on this estimate.

#pragma once

#include <chrono>
#include <cstdint>

#include "repro/scenario/scenario.h"

namespace midden::repro {

using Seconds = std::chrono::duration<double>;

struct Cost {
  Seconds work{};  // on a nominal machine, so that the figure is the same everywhere
  std::uint64_t memory_bytes = 0;
  // The part of `work` that covers finalizers which collect a heap that has grown since they were
  // registered. Such finalizers may never run, so a budget has a separate allowance for them.
  Seconds late_work{};
};

// The estimate is for the checked flavour. It errs high, because it assumes that every object which
// a step keeps stays live. Requires valid settings, and loops nested within max_loop_depth.
Cost estimate_cost(const Scenario& scenario);

// The model that estimate_cost uses for a soak, which runs on the release build.
Cost estimate_soak_cost(const Scenario& scenario);

}  // namespace midden::repro
