// How many jobs are worth running at once.

#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace midden::inline support {

// The cores in this process's affinity mask, or its CPU quota if that is less. At least one.
std::size_t usable_cores();

// The tightest CPU quota of a process's cgroups and their ancestors, v1 or v2, rounded up to whole
// cores. `process` is its folder in /proc. Null if there is no quota.
std::optional<std::size_t> cpu_quota_cores(const std::filesystem::path& process);

}  // namespace midden::inline support
