// A hypervisor may stop a whole machine for longer than a pause takes. A run in which it did so
// measures the host, and the guest's kernel can tell: it counts that time as stolen.

#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>

namespace midden::bench {

inline constexpr std::size_t max_steal_limit_ms = 60'000;
inline constexpr const char* kernel_statistics = "/proc/stat";

struct StealLimit {
  std::chrono::milliseconds per_run;
  std::filesystem::path statistics = kernel_statistics;
};

// Of all cores together, since the machine started. Throws std::runtime_error.
std::chrono::milliseconds stolen_time(const std::filesystem::path& statistics);

}  // namespace midden::bench
