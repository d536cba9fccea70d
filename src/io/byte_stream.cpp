#include "io/byte_stream.hpp"

#include <zlib.h>

#include <algorithm>
#include <span>

#include "base/error.hpp"

namespace heed {
namespace {

constexpr size_t block_size = size_t{1} << 16U;
// Text packs about 4 to 1, and very repetitive text some 50 to 1.
constexpr int64_t greatest_packing_ratio = 200;
constexpr int64_t freely_unpacked_bytes = int64_t{256} << 20U;

}  // namespace

ByteStream::ByteStream(const Path& path)
    : file_(path == "-" ? OpenFile::standard_input() : OpenFile::for_reading(path)), file_size_(file_.size()) {}

ByteStream::~ByteStream() {
  if (gzip_) inflateEnd(gzip_.get());
}

bool ByteStream::read(std::string& bytes) {
  if (!identified_ || (input_.empty() && !output_pending_)) fetch();
  if (!identified_) identify();
  if (!identified_) return true;
  if (gzip_) return unpack(bytes);
  if (input_.empty()) return !ended_;
  bytes += input_;
  input_.clear();
  return true;
}

bool ByteStream::ready() const {
  return ended_ || output_pending_ || (identified_ && !input_.empty()) || file_.has_input();
}

std::optional<double> ByteStream::progress() const {
  if (file_size_ == 0) return std::nullopt;
  return std::min(
      1.0, (static_cast<double>(fetched_) - static_cast<double>(input_.size())) / static_cast<double>(file_size_));
}

void ByteStream::fetch() {
  if (ended_) return;
  const size_t held = input_.size();
  input_.resize(held + block_size);
  const size_t count = file_.read(std::span(input_).subspan(held));
  input_.resize(held + count);
  fetched_ += static_cast<int64_t>(count);
  ended_ = count == 0;
}

void ByteStream::identify() {
  identified_ = ended_ || input_.size() >= 2 || input_ == "\n";
  if (!input_.starts_with("\x1F\x8B")) return;
  gzip_ = std::make_unique<z_stream>();
  constexpr int gzip_window = MAX_WBITS + 16;
  if (inflateInit2(gzip_.get(), gzip_window) != Z_OK) throw std::bad_alloc();
}

bool ByteStream::unpack(std::string& bytes) {
  // Several gzip files may be joined end to end, and padded with zeros.
  if (!inside_member_) input_.erase(0, input_.find_first_not_of('\0'));
  if (input_.empty() && !output_pending_) {
    if (ended_ && inside_member_)
      refuse("{} is cut short: its gzip data ends early; copy or download it again", name());
    return !ended_;
  }
  const size_t held = bytes.size();
  bytes.resize(held + block_size);
  gzip_->next_in = reinterpret_cast<Bytef*>(input_.data());
  gzip_->avail_in = input_.size();
  gzip_->next_out = reinterpret_cast<Bytef*>(&bytes[held]);
  gzip_->avail_out = block_size;
  const int status = inflate(gzip_.get(), Z_NO_FLUSH);
  if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
    refuse("{} is damaged: its gzip data cannot be unpacked; copy or download it again", name());
  }
  input_.erase(0, input_.size() - gzip_->avail_in);
  bytes.resize(bytes.size() - gzip_->avail_out);
  inside_member_ = status != Z_STREAM_END;
  output_pending_ = inside_member_ && gzip_->avail_out == 0;
  if (!inside_member_) inflateReset(gzip_.get());

  unpacked_ += static_cast<int64_t>(bytes.size() - held);
  if (unpacked_ > freely_unpacked_bytes && unpacked_ > greatest_packing_ratio * fetched_) {
    refuse("{} unpacks to over {} times its size, which real text does not; if it is sound, unpack it first", name(),
           greatest_packing_ratio);
  }
  return true;
}

}  // namespace heed
