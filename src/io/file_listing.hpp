#pragma once

#include <optional>
#include <vector>

#include "base/os/files.hpp"

namespace heed {

/// The files that one path stands for.
struct FileListing {
  /// This is the path as far as it has no wildcard.
  Path root;
  /// These are relative to `root`, in the order of their names. ByteStream opens `root / name`.
  std::vector<Path> names;
  bool has_wildcards = false;
};

/// Lists the files in a folder or an archive, or those that match a glob. It goes down into the folders and archives
/// that it meets, and passes over hidden files and those that an archive beside them has been unpacked into. Returns
/// nothing for any other path, and leaves a FIFO unread. Refuses a glob that matches nothing.
std::optional<FileListing> list_files(const Path& path);

}  // namespace heed
