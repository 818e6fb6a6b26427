// What a campaign is asked to do.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "fuzz/generator/target.h"

namespace midden::fuzz {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// A fuzzed scenario takes milliseconds, so one that takes this long has hung.
inline constexpr std::chrono::seconds hang_limit{10};

// The campaign ends at whichever bound it meets first.
struct Plan {
  std::vector<Target> targets{all_targets.begin(), all_targets.end()};
  std::optional<std::chrono::seconds> time;
  std::optional<std::uint64_t> scenarios;  // over all targets
  bool stop_at_first = false;
  std::size_t jobs = 1;
  std::uint32_t seed = 0;
  std::filesystem::path libexec_dir;
};

}  // namespace midden::fuzz
