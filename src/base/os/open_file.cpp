#include "base/os/open_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/os/held_folder.hpp"

namespace heed {
namespace {

FileStatus to_file_status(const struct stat& status) {
  return {.is_regular = S_ISREG(status.st_mode),
          .size = status.st_size,
          .device = status.st_dev,
          .inode = status.st_ino,
          .permissions = static_cast<std::filesystem::perms>(status.st_mode) & std::filesystem::perms::mask,
          .modified = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
          .changed = {status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
}

bool wait_for_input(int descriptor, int milliseconds) {
  pollfd request{.fd = descriptor, .events = POLLIN};
  return poll(&request, 1, milliseconds) > 0;
}

}  // namespace

std::optional<FileStatus> file_status(const Path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? std::optional(to_file_status(status)) : std::nullopt;
}

std::optional<FileStatus> file_status(StandardStream stream) {
  struct stat status {};
  return fstat(static_cast<int>(stream), &status) == 0 ? std::optional(to_file_status(status)) : std::nullopt;
}

bool is_writable(const Path& path) { return access(path.c_str(), W_OK) == 0; }

OpenFile::OpenFile(int descriptor, Path name) : descriptor_(descriptor), name_(std::move(name)) {}

OpenFile::OpenFile(OpenFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

OpenFile& OpenFile::operator=(OpenFile&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  name_.swap(other.name_);
  return *this;
}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

OpenFile OpenFile::checked_input(int descriptor, const Path& name) {
  if (descriptor < 0) {
    const std::string reason = std::generic_category().message(errno);
    refuse("cannot open {}: {}", present_name(name).string(), reason);
  }
  OpenFile file(descriptor, name);
  if (struct stat status{}; fstat(descriptor, &status) != 0 || S_ISDIR(status.st_mode)) {
    refuse("{} is a folder, and a file is needed here", name.string());
  }
  return file;
}

OpenFile OpenFile::for_reading(const Path& path) {
  return checked_input(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
}

OpenFile OpenFile::for_appending(const Path& path, IfMissing if_missing) {
  const int creation = if_missing == IfMissing::create ? O_CREAT : 0;
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | creation, 0666);
  if (descriptor < 0) throw_os_error("write", path);
  return {descriptor, path};
}

OpenFile OpenFile::standard_input() {
  const Path name = "standard input";
  return checked_input(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), name);
}

OpenFile OpenFile::standard_output() {
  const Path name = "standard output";
  const int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0) throw_os_error("write", name);
  return {descriptor, name};
}

std::optional<OpenFile> OpenFile::with_unique_name(const Path& stem) {
  std::string name = stem.string() + ".XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  return OpenFile(descriptor, name);
}

int64_t OpenFile::size() const {
  struct stat status {};
  return fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

bool OpenFile::has_input() const { return wait_for_input(descriptor_, 0); }

size_t OpenFile::read(std::span<char> buffer) {
  while (true) {
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    if (count >= 0) return count;
    if (errno == EAGAIN) {
      wait_for_input(descriptor_, -1);  // The parent process may have left a pipe non-blocking.
    } else if (errno != EINTR) {
      throw_os_error("read", name_);
    }
  }
}

void OpenFile::seek(int64_t position) {
  if (lseek(descriptor_, position, SEEK_SET) < 0) throw_os_error("read", name_);
}

void OpenFile::write(std::string_view bytes) { write_all(descriptor_, bytes, name_); }

void OpenFile::truncate(uint64_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) throw_os_error("write", name_);
}

void OpenFile::sync() {
  if (fsync(descriptor_) != 0) throw_os_error("write", name_);
}

bool OpenFile::try_lock() { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

}  // namespace heed
