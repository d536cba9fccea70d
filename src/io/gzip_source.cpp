#include "io/gzip_source.hpp"

#include <zlib.h>

#include "base/error.hpp"

namespace heed {
namespace {

class GzipSource final : public ByteSource {
 public:
  explicit GzipSource(std::unique_ptr<ByteSource> packed) : ByteSource(packed->name()), packed_(std::move(packed)) {
    constexpr int gzip_window = MAX_WBITS + 16;
    if (inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

  int64_t fetched() const override { return packed_->fetched(); }
  std::optional<double> progress() const override {
    const std::optional<double> taken = packed_->progress();
    if (!taken || used_ == 0) return taken ? std::optional(0.0) : std::nullopt;
    return *taken * static_cast<double>(used_) / static_cast<double>(used_ + std::ssize(input_));
  }

 private:
  bool pull(std::string& bytes) override {
    const bool input_ended = input_.empty() && !output_pending_ && !packed_->read(input_);
    if (input_ended && inside_member_)
      refuse("{} is cut short: its gzip data ends early; copy or download it again", name());
    // Several gzip files may be joined end to end, and padded with zeros.
    if (!inside_member_) input_.erase(0, input_.find_first_not_of('\0'));
    if (!input_.empty() || output_pending_) unpack(bytes);
    return !input_ended;
  }

  bool can_pull() const override { return output_pending_ || !input_.empty() || packed_->ready(); }

  void unpack(std::string& bytes) {
    const size_t held = bytes.size();
    bytes.resize(held + block_size);
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = input_.size();
    stream_.next_out = reinterpret_cast<Bytef*>(&bytes[held]);
    stream_.avail_out = block_size;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      refuse("{} is damaged: its gzip data cannot be unpacked; copy or download it again", name());
    }
    used_ += std::ssize(input_) - stream_.avail_in;
    input_.erase(0, input_.size() - stream_.avail_in);
    bytes.resize(bytes.size() - stream_.avail_out);
    inside_member_ = status != Z_STREAM_END;
    output_pending_ = inside_member_ && stream_.avail_out == 0;
    if (!inside_member_) inflateReset(&stream_);
    unpacked_ += static_cast<int64_t>(bytes.size() - held);
    check_growth(name(), fetched(), unpacked_);
  }

  std::unique_ptr<ByteSource> packed_;
  z_stream stream_{};
  std::string input_;
  int64_t used_ = 0;
  int64_t unpacked_ = 0;
  bool inside_member_ = false;
  bool output_pending_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> gzip_source(std::unique_ptr<ByteSource> packed) {
  return std::make_unique<GzipSource>(std::move(packed));
}

}  // namespace heed
