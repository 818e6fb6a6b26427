#include "support/cores.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace midden::inline support {
namespace {

namespace fs = std::filesystem;

enum class CgroupVersion : std::uint8_t { v1, v2 };

// A mounted hierarchy that may hold the cpu controller.
struct CgroupMount {
  CgroupVersion version;
  fs::path root;  // the cgroup that appears at the mount point
  fs::path point;
};

bool lists_cpu(const std::string& names) {
  return (',' + names + ',').find(",cpu,") != std::string::npos;
}

// mountinfo writes a space or a backslash in a path as a backslash and three octal digits.
fs::path unescaped(std::string field) {
  for (std::size_t at = 0; (at = field.find('\\', at)) != std::string::npos; ++at) {
    field.replace(at, 4, 1, static_cast<char>(std::stoi(field.substr(at + 1, 3), nullptr, 8)));
  }
  return field;
}

std::vector<CgroupMount> cgroup_mounts(const fs::path& process) {
  std::vector<CgroupMount> mounts;
  std::ifstream file(process / "mountinfo");
  for (std::string line; std::getline(file, line);) {
    // ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE SOURCE OPTIONS
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    const auto dash = std::ranges::find(fields, "-");
    if (dash - fields.begin() < 5 || fields.end() - dash < 4) continue;
    const bool is_v2 = dash[1] == "cgroup2";
    if (!is_v2 && (dash[1] != "cgroup" || !lists_cpu(dash[3]))) continue;
    mounts.push_back({is_v2 ? CgroupVersion::v2 : CgroupVersion::v1, unescaped(fields[3]),
                      unescaped(fields[4])});
  }
  return mounts;
}

// Each line is ID:CONTROLLERS:PATH, and the line for v2 names no controller.
fs::path cgroup_of(const fs::path& process, CgroupVersion version) {
  std::ifstream file(process / "cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    if (version == CgroupVersion::v2 ? controllers.empty() : lists_cpu(controllers)) return path;
  }
  return {};
}

// If a cgroup has no quota, v1 shows -1. In v2 the file holds the word "max", or is missing.
std::optional<std::size_t> quota_in(const fs::path& cgroup, CgroupVersion version) {
  std::int64_t quota_us = 0;
  std::int64_t period_us = 0;
  if (version == CgroupVersion::v2) {
    std::ifstream(cgroup / "cpu.max") >> quota_us >> period_us;
  } else {
    std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota_us;
    std::ifstream(cgroup / "cpu.cfs_period_us") >> period_us;
  }
  if (quota_us <= 0 || period_us <= 0) return std::nullopt;
  return (quota_us + period_us - 1) / period_us;
}

std::size_t cores_in_affinity_mask() {
  // One cpu_set_t holds 1,024 cores, and the call fails on a machine that may have more.
  std::array<cpu_set_t, 8> mask{};
  if (::sched_getaffinity(0, sizeof mask, mask.data()) != 0) return 1;
  return static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
}

}  // namespace

std::optional<std::size_t> cpu_quota_cores(const fs::path& process) {
  std::size_t tightest = SIZE_MAX;
  for (const CgroupMount& mount : cgroup_mounts(process)) {
    const fs::path below = cgroup_of(process, mount.version).lexically_relative(mount.root);
    if (below.empty() || *below.begin() == "..") continue;  // our cgroup is not under this mount
    fs::path cgroup = mount.point;
    for (const fs::path& name : "." / below) {
      tightest = std::min(tightest, quota_in(cgroup /= name, mount.version).value_or(SIZE_MAX));
    }
  }
  return tightest != SIZE_MAX ? std::optional(tightest) : std::nullopt;
}

std::size_t usable_cores() {
  return std::min(cores_in_affinity_mask(), cpu_quota_cores("/proc/self").value_or(SIZE_MAX));
}

}  // namespace midden::inline support
