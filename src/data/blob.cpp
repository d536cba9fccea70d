#include "data/blob.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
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
  if (!path_.empty() && create(path_)) return;
  path_.clear();
  std::error_code error;
  const Path temporary = std::filesystem::temp_directory_path(error);
  if (!error) create(temporary / "heed");
}

BlobWriter::~BlobWriter() { discard_file(); }

void BlobWriter::write(std::string_view bytes) {
  buffer_ += bytes;
  while (descriptor_ >= 0 && buffer_.size() >= checked_block) {
    if (flush(std::string_view(buffer_).substr(0, checked_block))) buffer_.erase(0, checked_block);
  }
}

std::shared_ptr<const Blob> BlobWriter::finish() {
  if (descriptor_ >= 0 && !buffer_.empty() && flush(buffer_)) buffer_.clear();
  const uint64_t checksum = checksum_;
  if (descriptor_ < 0 || !flush(raw_bytes(checksum))) return std::make_shared<const Blob>(std::move(buffer_));
  auto blob = std::make_shared<const Blob>(partial_);
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::rename(partial_, path_, ignored);
  discard_file();
  return blob;
}

bool BlobWriter::create(const Path& stem) {
  std::string name = stem.string() + ".XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  partial_ = name;
  return descriptor_ >= 0;
}

// On failure, takes what was written back into the buffer, which then holds everything.
bool BlobWriter::flush(std::string_view bytes) {
  try {
    write_all(descriptor_, bytes, partial_);
  } catch (const std::system_error& error) {
    log::warn("{}; keeping the prepared data in memory instead (data.cache sets the folder)", error.what());
    std::string written = read_file(partial_);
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
  if (descriptor_ < 0) return;
  close(std::exchange(descriptor_, -1));
  unlink(partial_.c_str());
}

}  // namespace heed
