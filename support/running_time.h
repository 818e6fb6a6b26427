// The clocks by which the tools decide that a process has hung.

#pragma once

#include <sys/types.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace midden::inline support {

// A stopwatch that leaves out the time in which this process is frozen: stopped by a signal, or in
// a paused container or machine. The system's clocks keep running through a freeze, so the
// stopwatch counts at most `longest_gap` between two readings. Read it more often than that.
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

// Measures the running time of a process and its descendants: the time in which they used a
// processor or chose to sleep. So a spin and a deadlock both use it up. Time does not count while
// they are stopped, frozen, or waiting for a processor or a disk.
class RunningTime {
 public:
  explicit RunningTime(pid_t process) : process_(process) {}

  // Each call may sample the state of the process, so call this many times a second.
  std::chrono::milliseconds read();
  // Leaves out the time since the last reading.
  void skip() { awake_.skip(); }

 private:
  pid_t process_;
  AwakeTime awake_{std::chrono::milliseconds(250)};
  std::chrono::nanoseconds sampled_at_{};  // awake_'s reading at the last sample
  std::chrono::nanoseconds cpu_time_{};    // the processor time used up to that sample
  std::chrono::nanoseconds total_{};
};

}  // namespace midden::inline support
