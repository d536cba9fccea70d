#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/os/files.hpp"

namespace heed {

/// Where results go: standard output (the path "-"), a pipe or a device, or a file that changes only on finish().
class OutputFile {
 public:
  /// If `path` is one of `inputs`, finish() keeps what it held under another name.
  OutputFile(const Path& path, std::span<const Path> inputs);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view text);
  void finish();

 private:
  void keep_original() const;

  Path path_;
  bool replaces_input_ = false;
  std::optional<AtomicFile> file_;
  int descriptor_ = -1;
};

}  // namespace heed
