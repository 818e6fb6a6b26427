#include "support/cores.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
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
    std::istringstream fields(line);
    std::string skipped;
    std::string root;
    std::string point;
    std::string type;
    std::string options;
    fields >> skipped >> skipped >> skipped >> root >> point;
    while (fields >> skipped && skipped != "-") continue;
    fields >> type >> skipped >> options;
    if (type == "cgroup2" || (type == "cgroup" && lists_cpu(options))) {
      mounts.push_back({type == "cgroup2" ? CgroupVersion::v2 : CgroupVersion::v1, unescaped(root),
                        unescaped(point)});
    }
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

// A cgroup with no quota has -1 in v1, and in v2 the word "max" or no such file.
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
  std::optional<std::size_t> tightest;
  for (const CgroupMount& mount : cgroup_mounts(process)) {
    const fs::path below = cgroup_of(process, mount.version).lexically_relative(mount.root);
    if (below.empty() || *below.begin() == "..") continue;  // the mount shows other cgroups
    fs::path cgroup = mount.point;
    for (const fs::path& name : "." / below) {
      const std::optional<std::size_t> cores = quota_in(cgroup /= name, mount.version);
      if (cores && (!tightest || *cores < *tightest)) tightest = cores;
    }
  }
  return tightest;
}

std::size_t usable_cores() {
  return std::min(cores_in_affinity_mask(), cpu_quota_cores("/proc/self").value_or(SIZE_MAX));
}

}  // namespace midden::inline support
