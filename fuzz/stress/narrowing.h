#pragma once

#include <cstddef>
#include <functional>

#include "fuzz/stress/trial.h"

namespace midden::stress {

// The most points that MIDDEN_ZEAL_AT is given, because Linux limits a variable to 128 KiB.
inline constexpr std::size_t max_listed_points = 8192;

struct Narrowed {
  Points points;  // all the original points, if no subset was seen to fail
  bool minimal;   // leaving out any one point makes the failure go away
};

// Finds a small subset of the points that still fails, by delta debugging. `fails` is never asked
// about more than max_listed_points.
Narrowed narrow(Points points, const std::function<bool(const Points&)>& fails,
                const std::function<bool()>& out_of_time);

}  // namespace midden::stress
