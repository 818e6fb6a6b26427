#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace midden::fuzz {

// What the user has said of how much of the machine a campaign may take. The folder keeps it for
// later runs. What was never said stays null, so that it follows the machine.
struct Limits {
  std::optional<std::size_t> jobs{};
  std::optional<std::size_t> worker_memory_bytes{};
  std::optional<std::uintmax_t> min_free_disk_bytes{};
};

}  // namespace midden::fuzz
