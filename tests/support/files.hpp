#pragma once

#include <optional>
#include <string_view>

#include "base/os/files.hpp"

namespace heed::testing {

/// An empty folder that lasts as long as this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const Path& path() const { return path_; }
  Path write(const Path& name, std::string_view bytes) const;

 private:
  Path path_;
};

/// A file of the repository.
Path source_path(const Path& relative);

/// A file under $HEED_DATA, if it is there. A test that gets none skips.
std::optional<Path> real_data(const Path& relative);

}  // namespace heed::testing
