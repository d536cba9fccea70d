#include "base/os/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/error.hpp"
#include "base/os/open_file.hpp"

namespace heed {
namespace {

// A rename survives a power cut only once its folder is synced. Some file systems cannot do that, which is no error.
void sync_folder(const Path& folder) {
  const int descriptor = open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

void throw_os_error(std::string_view action, const Path& path) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), fmt::format("cannot {} {}", action, path.string()));
}

void write_all(int descriptor, std::string_view bytes, const Path& path) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_os_error("write", path);
    if (written > 0) bytes.remove_prefix(written);
  }
}

AtomicFile::AtomicFile(Path path)
    : path_(std::move(path)),
      partial_(path_.string() + ".partial"),
      descriptor_(open(partial_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_os_error("write", path_);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(partial_.c_str());
}

void AtomicFile::write(std::string_view bytes) { write_all(descriptor_, bytes, path_); }

void AtomicFile::write(std::span<const std::byte> bytes) {
  write(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

void AtomicFile::commit() {
  if (fsync(descriptor_) != 0 || rename(partial_.c_str(), path_.c_str()) != 0) throw_os_error("write", path_);
  close(descriptor_);
  descriptor_ = -1;
  sync_folder(path_.parent_path());
}

void write_file(const Path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

std::string read_file(const Path& path) {
  OpenFile input = OpenFile::for_reading(path);
  std::string bytes;
  bytes.reserve(input.size());
  std::array<char, 1U << 16U> block{};
  while (const size_t count = input.read(block)) bytes.append(block.data(), count);
  return bytes;
}

MappedFile::MappedFile(const Path& path) {
  const OpenFile input = OpenFile::for_reading(path);
  const size_t size = input.size();
  if (size == 0) return;
  void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, input.descriptor(), 0);
  if (address == MAP_FAILED) throw_os_error("map", path);
  data_ = static_cast<std::byte*>(address);
  size_ = size;
}

MappedFile::~MappedFile() {
  if (data_ != nullptr) munmap(data_, size_);
}

void MappedFile::release(std::span<const std::byte> part) const {
  const size_t begin = part.data() - data_;
  const size_t lead = begin % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  madvise(data_ + begin - lead, part.size() + lead, MADV_DONTNEED);
}

}  // namespace heed
