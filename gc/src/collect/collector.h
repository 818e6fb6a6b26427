#pragma once

#include <functional>
#include <optional>

#include "midden/internal/mutator_state.h"
#include "midden/stats.h"
#include "policy/pacer.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Stops the world, runs the cycle, and a major after it if one is due, calls `before_resume` if
// there is one, and resumes. If another thread's pause comes first, sleeps through that instead,
// and gives nothing.
std::optional<CycleStats> try_collect(MutatorState& leader, CycleRequest request,
                                      const std::function<void()>& before_resume = {});

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
