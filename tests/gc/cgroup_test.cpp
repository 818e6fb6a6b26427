// CPU quotas and memory limits, read from copies of what the kernel shows in /proc and
// /sys/fs/cgroup.

#include "midden/internal/cgroup.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>

#include "tests/support/scratch_folder.h"

namespace midden {
namespace {

class CpuQuota : public ::testing::Test {
 protected:
  void append(const std::string& name, const std::string& line) const {
    create_directories((scratch_.path() / name).parent_path());
    std::ofstream(scratch_.path() / name, std::ios::app) << line << '\n';
  }

  void mount(const std::string& root, const std::string& point, const std::string& kind) const {
    const std::string path = scratch_.path() / point;
    append("mountinfo", fmt::format("37 36 0:33 {} {} rw,relatime shared:9 - {}", root,
                                    boost::replace_all_copy(path, " ", "\\040"), kind));
  }

  void set_v1_quota(const std::string& cgroup, const std::string& quota_us) const {
    append(cgroup + "/cpu.cfs_quota_us", quota_us);
    append(cgroup + "/cpu.cfs_period_us", "100000");
  }

  std::optional<std::size_t> cores() const { return cgroup::cpu_quota_cores(scratch_.path()); }
  std::optional<std::size_t> memory() const { return cgroup::memory_limit_bytes(scratch_.path()); }

 private:
  test::ScratchFolder scratch_;
};

TEST_F(CpuQuota, IsAbsentUntilOneIsSetAndThenRoundsUp) {
  EXPECT_EQ(cores(), std::nullopt);
  mount("/", "v2", "cgroup2 cgroup2 rw");
  append("cgroup", "0::/");
  EXPECT_EQ(cores(), std::nullopt);
  append("v2/cpu.max", "25000 100000");
  EXPECT_EQ(cores(), 1);
}

TEST_F(CpuQuota, IsTheTightestOfACgroupAndItsAncestors) {
  mount("/", "v2", "cgroup2 cgroup2 rw");
  append("cgroup", "0::/pods/pod:7/job");
  append("v2/pods/pod:7/job/cpu.max", "max 100000");
  append("v2/pods/sibling/cpu.max", "100000 100000");
  EXPECT_EQ(cores(), std::nullopt);
  append("v2/pods/pod:7/cpu.max", "800000 100000");
  EXPECT_EQ(cores(), 8);
  append("v2/pods/cpu.max", "125000 50000");
  EXPECT_EQ(cores(), 3);
}

TEST_F(CpuQuota, IsFoundInAV1ContainerThatSeesOnlyItsOwnSubtree) {
  mount("/", "unified", "cgroup2 cgroup2 rw");
  mount("/docker/abc", "cpuset", "cgroup cgroup rw,cpuset");
  mount("/docker/abc", "cpu", "cgroup cgroup rw,cpu,cpuacct");
  mount("/docker/other", "other", "cgroup cgroup rw,cpu,cpuacct");
  append("cgroup", "4:cpuset:/elsewhere\n3:cpu,cpuacct:/docker/abc/job\n0::/");
  set_v1_quota("other", "100000");
  set_v1_quota("cpu/job", "-1");
  EXPECT_EQ(cores(), std::nullopt);
  set_v1_quota("cpu", "400000");
  EXPECT_EQ(cores(), 4);
}

using MemoryLimit = CpuQuota;

TEST_F(MemoryLimit, IsTheTightestOfAV2CgroupAndItsAncestors) {
  mount("/", "v2", "cgroup2 cgroup2 rw");
  append("cgroup", "0::/pod/job");
  append("v2/pod/job/memory.max", "max");
  EXPECT_EQ(memory(), std::nullopt);
  append("v2/pod/memory.max", "536870912");
  append("v2/memory.max", "1073741824");
  EXPECT_EQ(memory(), 536870912);
}

TEST_F(MemoryLimit, IsReadFromItsOwnV1Hierarchy) {
  mount("/docker/abc", "cpu", "cgroup cgroup rw,cpu");
  mount("/docker/abc", "memory", "cgroup cgroup rw,memory");
  append("cgroup", "3:cpu:/docker/abc\n2:memory:/docker/abc/job");
  append("cpu/memory.limit_in_bytes", "4096");
  append("memory/job/memory.limit_in_bytes", "9223372036854771712");
  append("memory/memory.limit_in_bytes", "268435456");
  EXPECT_EQ(memory(), 268435456);
}

}  // namespace
}  // namespace midden
