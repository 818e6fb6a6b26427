// How often a race shows, and so how many schedules must pass before it can be called gone.

#pragma once

#include <cstdint>

namespace midden::repro {

// Below this, clean runs do not show that a bug is fixed.
inline constexpr double least_confidence = 0.95;
inline constexpr double wanted_confidence = 0.999;

// Of a scenario, on the build that has its bug.
struct FailureRate {
  std::uint64_t failures = 0;
  std::uint64_t schedules = 0;
  // No fresh schedule failed, so these counts include shifted ones. Those follow the bug only while
  // its switch points move little.
  bool needs_shifted = false;

  // The chance that a build with the bug would have failed in so many schedules. It allows for the
  // error in the measured rate.
  double confidence_after(std::uint64_t clean_schedules) const;
  // Enough for the wanted confidence, even if an edit has halved the rate. If too few failures were
  // seen for that to be affordable, enough for the least confidence. Requires a failure.
  std::uint64_t schedules_needed() const;

  bool operator==(const FailureRate&) const = default;
};

// A bug that shows more often than once in this many schedules would have shown in so many clean
// ones, with the wanted confidence.
std::uint64_t rarest_ruled_out(std::uint64_t clean_schedules);

}  // namespace midden::repro
