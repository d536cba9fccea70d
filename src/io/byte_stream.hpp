#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/os/open_file.hpp"

struct z_stream_s;

namespace heed {

/// Reads the bytes of a file, a FIFO or standard input (the path "-"), and unpacks them if they are gzipped. It calls
/// inflate itself, because gzread waits on pipes and drops what follows padding.
class ByteStream {
 public:
  explicit ByteStream(const Path& path);
  ~ByteStream();
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  /// Appends some bytes, perhaps none, after waiting at most once. Returns false at the end.
  bool read(std::string& bytes);
  /// Tells whether read() would return without waiting.
  bool ready() const;

  const std::string& name() const { return file_.name().native(); }
  /// Returns the share of the file that has been given out, if its size is known.
  std::optional<double> progress() const;

 private:
  void fetch();
  void identify();
  bool unpack(std::string& bytes);

  OpenFile file_;
  int64_t file_size_;
  int64_t fetched_ = 0;
  int64_t unpacked_ = 0;
  std::string input_;
  bool ended_ = false;
  bool identified_ = false;
  std::unique_ptr<z_stream_s> gzip_;
  bool inside_member_ = false;
  bool output_pending_ = false;
};

}  // namespace heed
