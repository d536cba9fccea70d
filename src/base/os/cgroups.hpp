#pragma once

#include <istream>
#include <set>

#include "base/os/files.hpp"

namespace heed {

/// Holds a process's control groups and those above them, through which containers, systemd and Slurm limit it.
/// Versions 1 and 2 are read. What cannot be read sets no limit, and neither does a group more than 64 levels deep.
class Cgroups {
 public:
  /// `groups` and `mounts` are the process's files `cgroup` and `mountinfo` in /proc. The mount points are taken to lie
  /// below `root`.
  Cgroups(std::istream& groups, std::istream& mounts, const Path& root = "/");

  /// Each returns the least limit of any of the groups, or infinity.
  double cores() const;
  double bytes() const;

 private:
  std::set<Path> folders_;
};

}  // namespace heed
