#pragma once

#include <cstddef>
#include <functional>

#include "fuzz/stress/trial.h"

namespace midden::stress {

// Linux allows a variable 128 KiB.
inline constexpr std::size_t max_listed_points = 8192;

struct Narrowed {
  Points points;  // all of them, if no part was seen to fail
  bool minimal;   // no one of them can be left out
};

// Delta debugging. `fails` is never asked about more points than can be listed.
Narrowed narrow(Points points, const std::function<bool(const Points&)>& fails,
                const std::function<bool()>& out_of_time);

}  // namespace midden::stress
