#include "io/byte_source.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/os/open_file.hpp"

namespace heed {
namespace {

class FileSource final : public ByteSource {
 public:
  FileSource(OpenFile file, const std::string& name, bool seekable)
      : ByteSource(name.empty() ? file.name().string() : name),
        file_(std::move(file)),
        size_(file_.size()),
        seekable_(seekable && size_ > 0) {}

  std::optional<int64_t> size() const override { return seekable_ ? std::optional(size_) : std::nullopt; }
  int64_t fetched() const override { return fetched_; }
  std::optional<double> progress() const override {
    if (size_ == 0) return std::nullopt;
    return std::min(1.0, static_cast<double>(position_) / static_cast<double>(size_));
  }

 private:
  bool pull(std::string& bytes) override {
    const size_t held = bytes.size();
    bytes.resize(held + block_size);
    const size_t count = file_.read(std::span(bytes).subspan(held));
    bytes.resize(held + count);
    position_ += static_cast<int64_t>(count);
    fetched_ += static_cast<int64_t>(count);
    // A zip file's members may overlap, and reading the same bytes again must not raise the limit on growth.
    if (seekable_) fetched_ = std::min(fetched_, size_);
    return count > 0;
  }
  bool can_pull() const override { return file_.has_input(); }
  void move_to(int64_t position) override { file_.seek(position_ = position); }

  OpenFile file_;
  int64_t size_;
  bool seekable_;
  int64_t position_ = 0;
  int64_t fetched_ = 0;
};

class MemorySource final : public ByteSource {
 public:
  MemorySource(std::string_view bytes, std::string name) : ByteSource(std::move(name)), all_(bytes), rest_(bytes) {}

  std::optional<int64_t> size() const override { return std::ssize(all_); }
  int64_t fetched() const override { return std::ssize(all_); }
  std::optional<double> progress() const override { return std::nullopt; }

 private:
  bool pull(std::string& bytes) override {
    const std::string_view block = rest_.substr(0, block_size);
    rest_.remove_prefix(block.size());
    bytes += block;
    return !block.empty();
  }
  bool can_pull() const override { return true; }
  void move_to(int64_t position) override { rest_ = all_.substr(position); }

  std::string_view all_;
  std::string_view rest_;
};

}  // namespace

bool ByteSource::read(std::string& bytes) {
  if (head_.empty()) {
    ended_ = ended_ || !pull(bytes);
    return !ended_;
  }
  bytes += head_;
  head_.clear();
  return true;
}

void ByteSource::seek(int64_t position) {
  restart();
  move_to(position);
}

void ByteSource::restart() {
  head_.clear();
  ended_ = false;
}

std::unique_ptr<ByteSource> file_source(const Path& path, const std::string& name) {
  // Standard input may be a file of which the parent process has read a part.
  if (path == "-") return std::make_unique<FileSource>(OpenFile::standard_input(), name, /*seekable=*/false);
  return std::make_unique<FileSource>(OpenFile::for_reading(path), name, /*seekable=*/true);
}

std::unique_ptr<ByteSource> memory_source(std::string_view bytes, std::string name) {
  return std::make_unique<MemorySource>(bytes, std::move(name));
}

void check_growth(const std::string& name, int64_t packed, int64_t unpacked) {
  // Text packs about 4 to 1, and very repetitive text some 50 to 1.
  constexpr int64_t greatest_packing_ratio = 200;
  constexpr int64_t freely_unpacked_bytes = int64_t{256} << 20U;
  if (unpacked > freely_unpacked_bytes && unpacked > greatest_packing_ratio * packed) {
    refuse("{} unpacks to over {} times its size, which real text does not; if it is sound, unpack it first", name,
           greatest_packing_ratio);
  }
}

}  // namespace heed
