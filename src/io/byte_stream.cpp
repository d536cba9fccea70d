#include "io/byte_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace heed {
namespace {

constexpr size_t block_size = size_t{1} << 16U;
// Text packs about 4 to 1, and very repetitive text some 50 to 1.
constexpr int64_t greatest_packing_ratio = 200;
constexpr int64_t freely_unpacked_bytes = int64_t{256} << 20U;

struct Signature {
  std::string_view magic;
  std::string_view kind;
  std::string_view cure;
};

constexpr std::string_view unpack_it = "unpack it first, or use gzip";
constexpr std::array<Signature, 7> unreadable_kinds{{
    {"PK\x03\x04", "a zip archive or an office document", "unpack it, or save it as CSV or plain text"},
    {"\xD0\xCF\x11\xE0", "an office document", "save it as CSV or plain text"},
    {"%PDF-", "a PDF", "save it as plain text"},
    {"PAR1\x15", "a Parquet table", "save it as JSON Lines or CSV"},
    {"\xFD\x37zXZ", "packed with xz", unpack_it},
    {"BZh91AY", "packed with bzip2", unpack_it},
    {"\x28\xB5\x2F\xFD", "packed with zstd", unpack_it},
}};

int open_input(const Path& path) {
  const int descriptor =
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0) return descriptor;
  const std::string reason = std::generic_category().message(errno);
  std::error_code ignored;
  const bool packed_twin = std::filesystem::exists(path.string() + ".gz", ignored);
  refuse("cannot open {}: {}{}", path.string(), reason, packed_twin ? "; there is one that ends in .gz" : "");
}

}  // namespace

ByteStream::ByteStream(const Path& path)
    : name_(path == "-" ? "standard input" : path.string()), descriptor_(open_input(path)) {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || S_ISDIR(status.st_mode)) {
    close(descriptor_);
    refuse("{} is a folder, and a file is needed here", name_);
  }
  if (S_ISREG(status.st_mode)) file_size_ = status.st_size;
}

ByteStream::~ByteStream() {
  if (gzip_) inflateEnd(gzip_.get());
  close(descriptor_);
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
  return ended_ || output_pending_ || (identified_ && !input_.empty()) || wait_for_input(0);
}

std::optional<double> ByteStream::progress() const {
  if (file_size_ == 0) return std::nullopt;
  return std::min(
      1.0, (static_cast<double>(fetched_) - static_cast<double>(input_.size())) / static_cast<double>(file_size_));
}

bool ByteStream::wait_for_input(int milliseconds) const {
  pollfd request{.fd = descriptor_, .events = POLLIN};
  return poll(&request, 1, milliseconds) > 0;
}

void ByteStream::fetch() {
  if (ended_) return;
  const size_t held = input_.size();
  input_.resize(held + block_size);
  const ssize_t count = ::read(descriptor_, &input_[held], block_size);
  if (count < 0 && errno == EAGAIN) {
    wait_for_input(-1);
  } else if (count < 0 && errno != EINTR) {
    throw_os_error("read", name_);
  }
  input_.resize(held + std::max<ssize_t>(count, 0));
  fetched_ += std::max<ssize_t>(count, 0);
  ended_ = count == 0;
}

void ByteStream::identify() {
  identified_ = ended_ || input_.size() >= 2 || input_ == "\n";
  for (const Signature& signature : unreadable_kinds) {
    if (input_.starts_with(signature.magic)) refuse("{} is {}: {}", name_, signature.kind, signature.cure);
  }
  if (!input_.starts_with("\x1F\x8B")) return;
  gzip_ = std::make_unique<z_stream>();
  constexpr int gzip_window = MAX_WBITS + 16;
  if (inflateInit2(gzip_.get(), gzip_window) != Z_OK) throw std::bad_alloc();
}

bool ByteStream::unpack(std::string& bytes) {
  // Several gzip files may be joined end to end, and padded with zeros.
  if (!inside_member_) input_.erase(0, input_.find_first_not_of('\0'));
  if (input_.empty() && !output_pending_) {
    if (ended_ && inside_member_) refuse("{} is cut short: its gzip data ends early; copy or download it again", name_);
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
    refuse("{} is damaged: its gzip data cannot be unpacked; copy or download it again", name_);
  }
  input_.erase(0, input_.size() - gzip_->avail_in);
  bytes.resize(bytes.size() - gzip_->avail_out);
  inside_member_ = status != Z_STREAM_END;
  output_pending_ = inside_member_ && gzip_->avail_out == 0;
  if (!inside_member_) inflateReset(gzip_.get());

  unpacked_ += static_cast<int64_t>(bytes.size() - held);
  if (unpacked_ > freely_unpacked_bytes && unpacked_ > greatest_packing_ratio * fetched_) {
    refuse("{} unpacks to over {} times its size, which real text does not; if it is sound, unpack it first", name_,
           greatest_packing_ratio);
  }
  return true;
}

}  // namespace heed
