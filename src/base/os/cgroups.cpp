#include "base/os/cgroups.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <limits>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace heed {
namespace {

constexpr int deepest_group = 64;

struct Mount {
  /// Version 1 has a tree for each controller, such as "cpu". The one tree of version 2 goes by the empty name.
  std::string controller;
  Path folder;
  /// The folder is this group. A container often sees only its own part of the tree.
  Path group = "/";
};

bool is_listed(const std::string& word, const std::string& list) {
  return ("," + list + ",").find("," + word + ",") != std::string::npos;
}

// mountinfo writes a space or a backslash as a backslash and three octal digits.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    int code = static_cast<unsigned char>(text[at]);
    if (code == '\\' && at + 3 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 1] + 3, code, 8);
      at += 3;
    }
    plain += static_cast<char>(code);
  }
  return plain;
}

// A line reads "ID PARENT DEVICE GROUP FOLDER ... - TYPE SOURCE OPTIONS".
std::vector<Mount> read_mounts(std::istream& lines) {
  // Some sandboxes have the usual folders without listing them.
  std::vector<Mount> mounts{{"", "/sys/fs/cgroup"}, {"cpu", "/sys/fs/cgroup/cpu"}, {"memory", "/sys/fs/cgroup/memory"}};
  for (std::string line; std::getline(lines, line);) {
    const size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string skipped;
    std::string group;
    std::string folder;
    std::string type;
    std::istringstream(line) >> skipped >> skipped >> skipped >> group >> folder;
    std::istringstream(line.substr(dash)) >> skipped >> type;
    const std::string options = line.substr(line.rfind(' ') + 1);
    if (type == "cgroup2") mounts.push_back({"", unescaped(folder), unescaped(group)});
    for (const char* controller : {"cpu", "memory"}) {
      if (is_listed(controller, options)) mounts.push_back({controller, unescaped(folder), unescaped(group)});
    }
  }
  return mounts;
}

// A line reads "NUMBER:CONTROLLERS:GROUP".
std::map<std::string, Path> read_groups(std::istream& lines) {
  std::map<std::string, Path> groups{{"", "/"}, {"cpu", "/"}, {"memory", "/"}};
  for (std::string line; std::getline(lines, line);) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    for (auto& [controller, group] : groups) {
      if (is_listed(controller, line.substr(first + 1, second - first - 1))) group = line.substr(second + 1);
    }
  }
  return groups;
}

}  // namespace

Cgroups::Cgroups(std::istream& groups, std::istream& mounts, const Path& root) {
  const std::map<std::string, Path> own = read_groups(groups);
  for (const Mount& mount : read_mounts(mounts)) {
    const Path below = own.at(mount.controller).lexically_relative(mount.group);
    // Such a mount shows a part of the tree that the process is not in.
    if (below.empty() || std::find(below.begin(), below.end(), "..") != below.end()) continue;
    Path folder = root / mount.folder.relative_path();
    folders_.insert(folder);
    int depth = 0;
    for (const Path& name : below) {
      if (name != "." && ++depth <= deepest_group) folders_.insert(folder /= name);
    }
  }
}

double Cgroups::cores() const {
  double least = std::numeric_limits<double>::infinity();
  for (const Path& folder : folders_) {
    // Where there is no limit, the quota is "max" or -1.
    double quota = 0;
    double period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) least = std::min(least, quota / period);
  }
  return least;
}

double Cgroups::bytes() const {
  double least = std::numeric_limits<double>::infinity();
  const auto read_limit = [&](std::istream& file) {
    if (double limit = 0; file >> limit && limit > 0) least = std::min(least, limit);
  };
  for (const Path& folder : folders_) {
    // Past memory.high a process is not killed, but it is slowed almost to a halt.
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      std::ifstream file(folder / name);
      read_limit(file);
    }
    // Version 1 also tells of the groups above, which a container cannot see.
    std::ifstream statistics(folder / "memory.stat");
    for (std::string word; statistics >> word;) {
      if (word == "hierarchical_memory_limit") read_limit(statistics);
    }
  }
  return least;
}

}  // namespace heed
