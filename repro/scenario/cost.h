// What a scenario may cost in the checked flavour, told from its text alone.

#pragma once

#include <chrono>
#include <cstdint>

#include "repro/scenario/scenario.h"

namespace midden::repro {

using Seconds = std::chrono::duration<double>;

struct Cost {
  Seconds work{};  // on a nominal machine, so the same everywhere
  std::uint64_t memory_bytes = 0;
  // The part of `work` that is there in case finalizers collect a heap which has grown since they
  // were added. They may never come due, so a budget allows this much on top of its `work`.
  Seconds late_work{};
};

// Errs high: it takes every object that a step keeps to stay live. Linear in the number of steps.
// Requires valid settings, and loops within their limit.
Cost estimate_cost(const Scenario& scenario);

}  // namespace midden::repro
