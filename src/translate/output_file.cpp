#include "translate/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/log.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

bool same_file(const struct stat& output, const Path& input) {
  struct stat status {};
  const int failed = input == "-" ? fstat(STDIN_FILENO, &status) : stat(input.c_str(), &status);
  return failed == 0 && status.st_dev == output.st_dev && status.st_ino == output.st_ino;
}

/// Such as /dev/stdout, which may lead to a regular file that the shell holds open.
bool names_a_descriptor(const Path& path) {
  const std::string& name = path.native();
  return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") || name.starts_with("/proc/");
}

}  // namespace

OutputFile::OutputFile(const Path& path, std::span<const Path> inputs) : path_(path) {
  if (path == "-") {
    path_ = "standard output";
    descriptor_ = dup(STDOUT_FILENO);
    if (descriptor_ < 0) throw_os_error("write", path_);
    return;
  }
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && (!S_ISREG(status.st_mode) || names_a_descriptor(path))) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor_ < 0) throw_os_error("write", path_);
    return;
  }
  if (exists) {
    if (access(path.c_str(), W_OK) != 0) throw_os_error("write", path_);
    if (fs::is_symlink(path)) path_ = fs::canonical(path);
    replaces_input_ = std::ranges::any_of(inputs, [&](const Path& input) { return same_file(status, input); });
  }
  file_.emplace(path_);
  // A private file must not be replaced by one that all can read.
  if (exists) chmod((path_.string() + ".partial").c_str(), status.st_mode);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void OutputFile::write(std::string_view text) {
  if (file_) {
    file_->write(text);
  } else {
    write_all(descriptor_, text, path_);
  }
}

void OutputFile::finish() {
  if (replaces_input_) keep_original();
  if (file_) file_->commit();
}

void OutputFile::keep_original() const {
  Path copy = path_.string() + ".orig";
  for (int number = 2; fs::exists(fs::symlink_status(copy)); ++number) {
    copy = fmt::format("{}.orig{}", path_.string(), number);
  }
  if (link(path_.c_str(), copy.c_str()) != 0) fs::copy_file(path_, copy);
  log::warn("the output replaces the input {}, whose text is kept in {}", path_.string(), copy.string());
}

}  // namespace heed
