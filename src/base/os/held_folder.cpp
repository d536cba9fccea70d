#include "base/os/held_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "base/error.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

// The kernel resolves a path below an entry of this folder from the open descriptor, and not from any name.
constexpr std::string_view descriptors = "/proc/self/fd/";

int open_folder(const Path& name) {
  if (fs::exists(name) && !fs::is_directory(name))
    refuse("{} is a file, and a folder is needed", present_name(name).string());
  make_folders(name);
  const int descriptor = open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) throw_os_error("open", name);
  return descriptor;
}

}  // namespace

HeldFolder::HeldFolder(Path name)
    : name_(std::move(name)), descriptor_(open_folder(name_)), path_(fmt::format("{}{}/", descriptors, descriptor_)) {
  // A chroot may have no /proc, which must not stop a run.
  if (access(path_.c_str(), F_OK) != 0) path_ = name_;
}

HeldFolder::~HeldFolder() { close(descriptor_); }

Path HeldFolder::name() const {
  std::error_code absent;
  return present_name(fs::equivalent(name_, path_, absent) ? name_ : path_);
}

void HeldFolder::lock() {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) refuse_as_in_use();
}

void HeldFolder::refuse_as_in_use() const {
  refuse("{} is in use: another heed process is writing to it. Wait for it, or choose another output", name().string());
}

Path present_name(const Path& path) {
  const std::string& text = path.native();
  const size_t slash = text.find('/', descriptors.size());
  if (!text.starts_with(descriptors) || slash == std::string::npos) return path;
  const Path link = text.substr(0, slash);
  std::error_code failure;
  std::string folder = fs::read_symlink(link, failure);
  if (failure) return path;
  constexpr std::string_view mark = " (deleted)";
  if (folder.ends_with(mark) && !fs::equivalent(folder, link, failure)) {
    folder.resize(folder.size() - mark.size());
    throw std::runtime_error(
        fmt::format("the folder {} was deleted, or moved to another file system, while heed was writing to it. Nothing "
                    "more was saved. If it was moved, go on from its new place",
                    folder));
  }
  return slash + 1 == text.size() ? folder : folder + text.substr(slash);
}

void make_folders(const Path& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) throw std::system_error(failure, "cannot create " + present_name(path).string());
}

void remove_file(const Path& path) {
  std::error_code failure;
  fs::remove(path, failure);
  if (failure) throw std::system_error(failure, "cannot delete " + present_name(path).string());
}

}  // namespace heed
