#include "data/blob.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/hash.hpp"
#include "base/log.hpp"
#include "data/records.hpp"

namespace heed {
namespace {

// The checksum is chained over blocks of this size, and ends the file.
constexpr size_t checked_block = size_t{1} << 20U;

}  // namespace

std::string_view Blob::bytes() const {
  if (!file_) return memory_;
  const std::string_view all = as_text(file_->bytes());
  return all.substr(0, all.size() - sizeof(uint64_t));
}

bool Blob::intact() const {
  if (!file_) return true;
  if (file_->bytes().size() < sizeof(uint64_t)) return false;
  const size_t size = bytes().size();
  uint64_t checksum = 0;
  for (size_t at = 0; at < size; at += checked_block) {
    const auto block = file_->bytes().subspan(at, std::min(checked_block, size - at));
    checksum = hash(block, checksum);
    file_->release(block);
  }
  return checksum == RecordReader(as_text(file_->bytes().subspan(size))).value<uint64_t>();
}

BlobWriter::BlobWriter(Path path) : path_(std::move(path)) {
  if (!path_.empty()) partial_ = OpenFile::with_unique_name(path_);
  if (partial_) return;
  path_.clear();
  std::error_code error;
  const Path temporary = std::filesystem::temp_directory_path(error);
  if (!error) partial_ = OpenFile::with_unique_name(temporary / "heed");
}

BlobWriter::~BlobWriter() { discard_file(); }

void BlobWriter::write(std::string_view bytes) {
  buffer_ += bytes;
  while (partial_ && buffer_.size() >= checked_block) {
    if (flush(std::string_view(buffer_).substr(0, checked_block))) buffer_.erase(0, checked_block);
  }
}

std::shared_ptr<const Blob> BlobWriter::finish() {
  if (partial_ && !buffer_.empty() && flush(buffer_)) buffer_.clear();
  const uint64_t checksum = checksum_;
  if (!partial_ || !flush(raw_bytes(checksum))) return std::make_shared<const Blob>(std::move(buffer_));
  auto blob = std::make_shared<const Blob>(partial_->name());
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::rename(partial_->name(), path_, ignored);
  discard_file();
  return blob;
}

// On failure, takes what was written back into the buffer, which then holds everything.
bool BlobWriter::flush(std::string_view bytes) {
  try {
    partial_->write(bytes);
  } catch (const std::system_error& error) {
    log::warn("{}; keeping the prepared data in memory instead (data.cache sets the folder)", error.what());
    std::string written = read_file(partial_->name());
    written.resize(std::exchange(flushed_, 0));
    written += buffer_;
    buffer_ = std::move(written);
    discard_file();
    return false;
  }
  checksum_ = hash(bytes, checksum_);
  flushed_ += bytes.size();
  return true;
}

void BlobWriter::discard_file() {
  if (!partial_) return;
  const Path name = partial_->name();
  partial_.reset();
  std::error_code ignored;
  std::filesystem::remove(name, ignored);
}

}  // namespace heed
