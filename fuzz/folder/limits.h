#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "fuzz/worker/lane.h"
#include "repro/launch/launcher.h"

namespace midden::fuzz {

// A scenario that takes this long has hung. A fuzzed one takes milliseconds, unless it is
// full-size.
constexpr std::chrono::seconds hang_limit(Lane lane) {
  return info_of(lane).flavour == repro::Flavour::release ? repro::default_time_limit
                                                          : std::chrono::seconds(10);
}

inline constexpr std::size_t max_jobs = 1024;
// For either limit that is given in MiB.
inline constexpr std::uint64_t min_limit_bytes = std::uint64_t{1} << 20U;
inline constexpr std::uint64_t max_limit_bytes = std::uint64_t{1} << 60U;

// What the user has said of how much of the machine a campaign may take. The folder keeps it for
// later runs. What was never said stays null, so that it follows the machine.
struct Limits {
  std::optional<std::size_t> jobs{};
  std::optional<std::size_t> worker_memory_bytes{};
  std::optional<std::uintmax_t> min_free_disk_bytes{};
};

}  // namespace midden::fuzz
