// Reads the limits that a container puts on a process, from cgroups v1 or v2. The library and the
// tools both use this, so it has no flavour and is all inline.
//
// `process` is a process's folder in /proc.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace midden::cgroup {

enum class Version : std::uint8_t { v1, v2 };

// A mounted hierarchy of cgroups.
struct Mount {
  Version version;
  std::filesystem::path root;  // the cgroup that appears at the mount point
  std::filesystem::path point;
};

inline bool lists(const std::string& names, const std::string& controller) {
  return (',' + names + ',').find(',' + controller + ',') != std::string::npos;
}

// mountinfo writes a space or a backslash in a path as a backslash and three octal digits.
inline std::filesystem::path unescaped(std::string field) {
  for (std::size_t at = 0; (at = field.find('\\', at)) != std::string::npos; ++at) {
    field.replace(at, 4, 1, static_cast<char>(std::stoi(field.substr(at + 1, 3), nullptr, 8)));
  }
  return field;
}

inline std::vector<Mount> mounts_of(const std::filesystem::path& process,
                                    const std::string& controller) {
  std::vector<Mount> mounts;
  std::ifstream file(process / "mountinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.find(" - cgroup") == std::string::npos) continue;
    // ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE SOURCE OPTIONS
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    const auto dash = std::ranges::find(fields, "-");
    if (dash - fields.begin() < 5 || fields.end() - dash < 4) continue;
    const bool is_v2 = dash[1] == "cgroup2";
    if (!is_v2 && !lists(dash[3], controller)) continue;
    mounts.push_back(
        {is_v2 ? Version::v2 : Version::v1, unescaped(fields[3]), unescaped(fields[4])});
  }
  return mounts;
}

// Each line is ID:CONTROLLERS:PATH, and the line for v2 names no controller.
inline std::filesystem::path cgroup_of(const std::filesystem::path& process, Version version,
                                       const std::string& controller) {
  std::ifstream file(process / "cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    if (version == Version::v2 ? controllers.empty() : lists(controllers, controller)) return path;
  }
  return {};
}

// Returns the least limit that `read` finds among the process's cgroups and their ancestors. `read`
// returns zero or less for a cgroup that has none.
inline std::optional<std::size_t> tightest(const std::filesystem::path& process,
                                           const std::string& controller, auto read) {
  std::int64_t least = INT64_MAX;
  for (const Mount& mount : mounts_of(process, controller)) {
    const std::filesystem::path below =
        cgroup_of(process, mount.version, controller).lexically_relative(mount.root);
    if (below.empty() || *below.begin() == "..") continue;  // our cgroup is not under this mount
    std::filesystem::path cgroup = mount.point;
    for (const std::filesystem::path& name : "." / below) {
      const std::int64_t limit = read(cgroup /= name, mount.version);
      if (limit > 0) least = std::min(least, limit);
    }
  }
  return least != INT64_MAX ? std::optional(static_cast<std::size_t>(least)) : std::nullopt;
}

// Returns the CPU quota, rounded up to whole cores.
inline std::optional<std::size_t> cpu_quota_cores(
    const std::filesystem::path& process = "/proc/self") {
  return tightest(process, "cpu", [](const std::filesystem::path& cgroup, Version version) {
    // If a cgroup has no quota, v1 shows -1. In v2 the file holds the word "max", or is missing.
    std::int64_t quota_us = 0;
    std::int64_t period_us = 0;
    if (version == Version::v2) {
      std::ifstream(cgroup / "cpu.max") >> quota_us >> period_us;
    } else {
      std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota_us;
      std::ifstream(cgroup / "cpu.cfs_period_us") >> period_us;
    }
    return quota_us > 0 && period_us > 0 ? (quota_us + period_us - 1) / period_us : 0;
  });
}

// In v1, a cgroup with no limit shows one that is far above any machine's memory.
inline std::optional<std::size_t> memory_limit_bytes(
    const std::filesystem::path& process = "/proc/self") {
  return tightest(process, "memory", [](const std::filesystem::path& cgroup, Version version) {
    std::int64_t bytes = 0;
    std::ifstream(cgroup / (version == Version::v2 ? "memory.max" : "memory.limit_in_bytes")) >>
        bytes;
    return bytes;
  });
}

}  // namespace midden::cgroup
