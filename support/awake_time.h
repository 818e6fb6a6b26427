#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace midden::inline support {

// A stopwatch that stands still while this process does: when it is stopped, or its container or
// machine is paused. The system's clocks run on through those, so it must be read often, and takes
// a long gap between two readings for such a freeze.
class AwakeTime {
 public:
  using Clock = std::chrono::steady_clock;

  explicit AwakeTime(Clock::duration longest_gap) : longest_gap_(longest_gap) {}

  Clock::duration read() {
    const Clock::time_point now = Clock::now();
    return total_ += std::min(now - std::exchange(last_reading_, now), longest_gap_);
  }

  // Leaves out the time since the last reading.
  void skip() { last_reading_ = Clock::now(); }

 private:
  Clock::duration longest_gap_;
  Clock::duration total_{};
  Clock::time_point last_reading_ = Clock::now();
};

}  // namespace midden::inline support
