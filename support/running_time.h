// The clock by which a hang is judged.

#pragma once

#include <sys/types.h>

#include <chrono>

#include "support/awake_time.h"

namespace midden::inline support {

// How long a process, with its descendants, has had to get on with its work: the time in which it
// used a processor, or slept of its own accord. So a spin and a deadlock both use it up. Time in
// which the process was stopped, frozen, or waiting for a processor or a disk does not count.
class RunningTime {
 public:
  explicit RunningTime(pid_t process) : process_(process) {}

  // Call many times a second, since it samples the process.
  std::chrono::milliseconds read();
  // Leaves out the time since the last reading.
  void skip() { awake_.skip(); }

 private:
  pid_t process_;
  AwakeTime awake_{std::chrono::milliseconds(250)};
  std::chrono::nanoseconds sampled_at_{};  // by awake_
  std::chrono::nanoseconds cpu_time_{};    // at that sample
  std::chrono::nanoseconds total_{};
};

}  // namespace midden::inline support
