#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/os/files.hpp"

struct archive;

namespace heed {

/// Packs bytes as a file's name asks: for ".gz", ".bz2", ".xz", ".zst" or ".zip". Under other names they pass through.
class Compressor {
 public:
  /// Refuses the name of a tar archive.
  explicit Compressor(const Path& name);
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;

  /// Each returns what is to be written next, which is valid until the next call.
  std::string_view pack(std::string_view bytes);
  std::string_view finish();

 private:
  void check(int64_t status) const;

  std::string packed_;
  std::string given_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace heed
