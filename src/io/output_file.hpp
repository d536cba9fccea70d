#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/os/open_file.hpp"
#include "io/compressor.hpp"

namespace heed {

/// Takes results to standard output (the path "-"), a pipe or a device, or to a file that changes only on finish().
/// A name such as "out.gz" gets them compressed.
class OutputFile {
 public:
  /// If `path` is one of `inputs`, finish() keeps what it held under another name.
  OutputFile(const Path& path, std::span<const Path> inputs);

  void write(std::string_view text);
  void finish();

 private:
  void put(std::string_view bytes);
  void keep_original() const;

  Path path_;
  Compressor compressor_;
  bool replaces_input_ = false;
  /// Exactly one of these two is open.
  std::optional<AtomicFile> file_;
  std::optional<OpenFile> stream_;
};

}  // namespace heed
