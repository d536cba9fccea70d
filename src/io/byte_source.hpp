#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/files.hpp"

namespace heed {

/// Gives the bytes of a file, or of one layer of its packing. ByteStream stacks these.
class ByteSource {
 public:
  static constexpr size_t block_size = size_t{1} << 16U;

  explicit ByteSource(std::string name) : name_(std::move(name)) {}
  virtual ~ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;

  /// Appends some bytes, perhaps none. Returns false at the end.
  bool read(std::string& bytes);
  /// Tells whether read() would return without waiting.
  bool ready() const { return !head_.empty() || ended_ || can_pull(); }

  /// Adds to head(), whose bytes read() will still give.
  void look_further() { ended_ = ended_ || !pull(head_); }
  bool can_look_further() const { return ended_ || can_pull(); }
  std::string_view head() const { return head_; }
  bool ended() const { return ended_; }

  /// Only a source that has a size can seek.
  virtual std::optional<int64_t> size() const { return std::nullopt; }
  void seek(int64_t position);

  const std::string& name() const { return name_; }
  /// Counts the bytes that have been read from the file under all layers.
  virtual int64_t fetched() const = 0;
  /// Returns the share of the bytes that has been given out, if it is known.
  virtual std::optional<double> progress() const = 0;

 protected:
  virtual bool pull(std::string& bytes) = 0;
  virtual bool can_pull() const = 0;
  virtual void move_to(int64_t /*position*/) {}
  /// Makes read() start afresh, as it must for an archive's next member.
  void restart();

 private:
  std::string name_;
  std::string head_;
  bool ended_ = false;
};

/// Opens a file, a FIFO or standard input (the path "-"). Messages call it `name`, if that is not empty.
std::unique_ptr<ByteSource> file_source(const Path& path, const std::string& name = {});
/// `bytes` must outlive the source.
std::unique_ptr<ByteSource> memory_source(std::string_view bytes, std::string name);

/// Refuses the file `name` if its `packed` bytes have grown to more than real text does.
void check_growth(const std::string& name, int64_t packed, int64_t unpacked);

}  // namespace heed
