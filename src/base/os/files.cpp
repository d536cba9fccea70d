#include "base/os/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "base/error.hpp"
#include "base/os/held_folder.hpp"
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

bool is_named(int descriptor, const Path& name) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && lstat(name.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

Path partial_name(const Path& path, int number) {
  return path.string() + ".partial" + (number > 1 ? fmt::format("-{}", number) : "");
}

// A writer locks its partial file, so one that can be locked was left by a process that has died.
void remove_if_abandoned(const Path& partial) {
  const int descriptor = open(partial.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && is_named(descriptor, partial)) unlink(partial.c_str());
  close(descriptor);
}

// Creates and locks the first partial file that no other writer has, and sets `partial` to its name.
int open_partial(const Path& path, Path& partial) {
  constexpr int most_writers = 1000;
  remove_if_abandoned(partial_name(path, 1));
  for (int number = 1; number <= most_writers; ++number) {
    partial = partial_name(path, number);
    const int descriptor = open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EEXIST) continue;
    if (descriptor < 0) throw_os_error("write", path);
    // Until it is locked, another writer may take it for abandoned. Some file systems have no locks, which is no error.
    const bool is_ours = flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    if (is_ours && is_named(descriptor, partial)) return descriptor;
    close(descriptor);
  }
  throw std::runtime_error(fmt::format("cannot write {0}: there are too many files named {0}.partial-N; delete them",
                                       present_name(path).string()));
}

}  // namespace

void throw_os_error(std::string_view action, const Path& path) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(),
                          fmt::format("cannot {} {}", action, present_name(path).string()));
}

void write_all(int descriptor, std::string_view bytes, const Path& path) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_os_error("write", path);
    if (written > 0) bytes.remove_prefix(written);
  }
}

AtomicFile::AtomicFile(Path path) : path_(std::move(path)), descriptor_(open_partial(path_, partial_)) {
  // A private file must not be replaced by one that all can read.
  const std::optional<FileStatus> old = file_status(path_);
  if (old && old->is_regular) fchmod(descriptor_, static_cast<mode_t>(old->permissions));
}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  if (is_named(descriptor_, partial_)) unlink(partial_.c_str());
  close(descriptor_);
}

void AtomicFile::write(std::string_view bytes) { write_all(descriptor_, bytes, path_); }

void AtomicFile::write(std::span<const std::byte> bytes) {
  write(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

void AtomicFile::commit() {
  if (fsync(descriptor_) != 0) throw_os_error("write", path_);
  // By now the name may be that of another writer's unfinished file.
  if (!is_named(descriptor_, partial_)) {
    throw std::runtime_error(fmt::format("cannot write {}: {} was moved or deleted before it was complete",
                                         present_name(path_).string(), partial_.filename().string()));
  }
  if (rename(partial_.c_str(), path_.c_str()) != 0) throw_os_error("write", path_);
  close(descriptor_);
  descriptor_ = -1;
  for (const Path& name : swept_names(path_)) remove_if_abandoned(name);
  sync_folder(path_.parent_path());
}

std::vector<Path> AtomicFile::swept_names(const Path& path) {
  constexpr int count = 8;
  std::vector<Path> names;
  for (int number = 1; number <= count; ++number) names.push_back(partial_name(path, number));
  return names;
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
