#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/open_file.hpp"

namespace heed {

/// Holds bytes that may be too many for memory. They are in a mapped file, unless none could be written.
class Blob {
 public:
  explicit Blob(std::string bytes) : memory_(std::move(bytes)) {}
  /// The file must have been made by a BlobWriter.
  explicit Blob(const Path& path) : file_(std::in_place, path) {}

  std::string_view bytes() const;
  /// Tells whether a file still has the checksum that it was written with.
  bool intact() const;

 private:
  std::optional<MappedFile> file_;
  std::string memory_;
};

/// Streams a Blob to a file. Nothing here can stop a run: where a folder cannot be written it turns to the temporary
/// folder, and where a disk fills, to memory.
class BlobWriter {
 public:
  /// The file appears at `path`, whole, on finish(). With no path it lasts only as long as the Blob.
  explicit BlobWriter(Path path = {});
  ~BlobWriter();
  BlobWriter(const BlobWriter&) = delete;
  BlobWriter& operator=(const BlobWriter&) = delete;

  void write(std::string_view bytes);
  uint64_t size() const { return flushed_ + buffer_.size(); }
  std::shared_ptr<const Blob> finish();

 private:
  bool flush(std::string_view bytes);
  void discard_file();

  Path path_;
  std::optional<OpenFile> partial_;
  std::string buffer_;
  uint64_t flushed_ = 0;
  uint64_t checksum_ = 0;
};

}  // namespace heed
