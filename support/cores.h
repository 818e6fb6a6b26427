// Finds out how many jobs this process can usefully run at once.

#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace midden::inline support {

// Returns the number of cores in this process's affinity mask, or its CPU quota if that is less.
// The result is at least one.
std::size_t usable_cores();

// Returns the tightest CPU quota among a process's cgroups (v1 or v2) and their ancestors, rounded
// up to whole cores, or nothing if there is none. `process` is the process's folder in /proc.
std::optional<std::size_t> cpu_quota_cores(const std::filesystem::path& process);

}  // namespace midden::inline support
