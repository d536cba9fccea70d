#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/os/files.hpp"

struct z_stream_s;

namespace heed {

/// The bytes of a file, a FIFO or standard input (the path "-"), unpacked if they are gzipped.
class ByteStream {
 public:
  explicit ByteStream(const Path& path);
  ~ByteStream();
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  /// Appends some bytes, perhaps none, after waiting at most once. False at the end.
  bool read(std::string& bytes);
  /// Whether read() would not wait.
  bool ready() const;

  const std::string& name() const { return name_; }
  /// The share of the file that has been given out, if its size is known.
  std::optional<double> progress() const;

 private:
  bool wait_for_input(int milliseconds) const;
  void fetch();
  void identify();
  bool unpack(std::string& bytes);

  std::string name_;
  int descriptor_;
  int64_t file_size_ = 0;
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
