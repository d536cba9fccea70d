#include "base/os/cgroups.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "base/random.hpp"
#include "support/files.hpp"

namespace heed {
namespace {

constexpr const char* version_2 =
    "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
    "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate,memory_recursiveprot\n";

/// Stands for a machine's files.
class MockTree {
 public:
  void put(const Path& file, const std::string& text) const {
    const Path path = root_.path() / file.relative_path();
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }

  Cgroups limits(const std::string& groups, const std::string& mounts) const {
    std::istringstream group_lines(groups);
    std::istringstream mount_lines(mounts);
    return {group_lines, mount_lines, root_.path()};
  }

 private:
  testing::ScratchFolder root_;
};

TEST(Cgroups, ASystemdUnitIsLimitedByItsSliceToo) {
  const MockTree tree;
  tree.put("/sys/fs/cgroup/user.slice/cpu.max", "150000 100000");
  tree.put("/sys/fs/cgroup/user.slice/memory.max", "8000");
  tree.put("/sys/fs/cgroup/user.slice/a:b\\x2dc.scope/cpu.max", "max 100000");
  tree.put("/sys/fs/cgroup/user.slice/a:b\\x2dc.scope/memory.max", "max");
  tree.put("/sys/fs/cgroup/user.slice/a:b\\x2dc.scope/memory.high", "5000");
  tree.put("/sys/fs/cgroup/user.slice/other.scope/memory.max", "10");
  const Cgroups limits = tree.limits("0::/user.slice/a:b\\x2dc.scope\n", version_2);
  EXPECT_EQ(limits.cores(), 1.5);
  EXPECT_EQ(limits.bytes(), 5000);
}

TEST(Cgroups, ASlurmStepInVersion1HasATreeForEachController) {
  const MockTree tree;
  tree.put("/cg/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  tree.put("/cg/cpu,cpuacct/cpu.cfs_period_us", "100000");
  tree.put("/cg/cpu,cpuacct/slurmd/cpu.cfs_quota_us", "200000");
  tree.put("/cg/cpu,cpuacct/slurmd/cpu.cfs_period_us", "50000");
  tree.put("/cg/my memory/slurm/job_7/memory.limit_in_bytes", "4294967296");
  tree.put("/cg/my memory/slurm/job_7/step_0/memory.limit_in_bytes", "9223372036854771712");
  const Cgroups limits = tree.limits("5:cpuset:/elsewhere\n4:memory:/slurm/job_7/step_0\n2:cpu,cpuacct:/slurmd\n0::/\n",
                                     "37 36 0:33 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                                     "40 36 0:36 / /cg/my\\040memory rw shared:9 - cgroup cgroup rw,memory\n");
  EXPECT_EQ(limits.cores(), 4);
  EXPECT_EQ(limits.bytes(), 4294967296);
}

TEST(Cgroups, AContainerSeesOnlyItsOwnPartOfTheTree) {
  const MockTree tree;
  const char* mounts = "40 36 0:36 /docker/1f /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n";
  tree.put("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9000");
  tree.put("/sys/fs/cgroup/memory/inner/memory.limit_in_bytes", "7000");
  EXPECT_EQ(tree.limits("4:memory:/docker/1f\n", mounts).bytes(), 9000);
  EXPECT_EQ(tree.limits("4:memory:/docker/1f/inner\n", mounts).bytes(), 7000);
  tree.put("/sys/fs/cgroup/memory/memory.stat", "cache 12\nhierarchical_memory_limit 8000\ntotal_cache 12");
  EXPECT_EQ(tree.limits("4:memory:/docker/1f\n", mounts).bytes(), 8000);
}

TEST(Cgroups, TheUsualFolderCountsWhereProcSaysNothing) {
  const MockTree tree;
  EXPECT_TRUE(std::isinf(tree.limits("", "").cores()));
  tree.put("/sys/fs/cgroup/cpu.max", "200000 100000");
  EXPECT_EQ(tree.limits("", "").cores(), 2);
  // The process has been moved out of the part that it can see.
  EXPECT_TRUE(std::isinf(tree.limits("0::/../other\n", version_2).cores()));
}

TEST(Cgroups, AGroupPastTheGreatestDepthSetsNoLimit) {
  const MockTree tree;
  std::string group;
  for (int depth = 1; depth <= 65; ++depth) {
    group += "/g";
    if (depth >= 64) tree.put("/sys/fs/cgroup" + group + "/memory.max", std::to_string(100 - depth));
  }
  EXPECT_EQ(tree.limits("0::" + group + "\n", version_2).bytes(), 36);
}

TEST(Cgroups, TheLeastLimitOnThePathCountsAndDamageNeverMakesALowerOne) {
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const MockTree tree;
    std::string group;
    double least = INFINITY;
    for (auto depth = random.bits() % 6 + 1; depth > 0; --depth) {
      group += fmt::format("/group {}", random.bits() % 100);
      const auto bytes = random.bits() % 3 == 0 ? 0 : random.bits() % 1000 + 1;
      tree.put("/sys/fs/cgroup" + group + "/memory.max", bytes > 0 ? std::to_string(bytes) : "max");
      if (bytes > 0) least = std::min(least, static_cast<double>(bytes));
    }
    std::string groups = "0::" + group + "\n";
    std::string mounts = version_2;
    EXPECT_EQ(tree.limits(groups, mounts).bytes(), least) << group;
    for (int damage = 0; damage < 20; ++damage) {
      for (std::string* text : {&groups, &mounts})
        (*text)[random.bits() % text->size()] = ":/\\ \n-,0"[random.bits() % 8];
      EXPECT_GE(tree.limits(groups, mounts).bytes(), least) << groups << mounts;
    }
  }
}

}  // namespace
}  // namespace heed
