#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

bool is_among(const struct stat& file, std::span<const Path> inputs) {
  return S_ISREG(file.st_mode) && std::ranges::any_of(inputs, [&](const Path& input) {
           struct stat status {};
           const int failed = input == "-" ? fstat(STDIN_FILENO, &status) : stat(input.c_str(), &status);
           return failed == 0 && status.st_dev == file.st_dev && status.st_ino == file.st_ino;
         });
}

/// Such as /dev/stdout, which may lead to a regular file that the shell holds open.
bool names_a_descriptor(const Path& path) {
  const std::string& name = path.native();
  return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") || name.starts_with("/proc/");
}

}  // namespace

OutputFile::OutputFile(const Path& path, std::span<const Path> inputs) : path_(path) {
  const bool standard = path == "-";
  if (standard) path_ = "standard output";
  struct stat status {};
  const bool exists = (standard ? fstat(STDOUT_FILENO, &status) : stat(path.c_str(), &status)) == 0;
  replaces_input_ = exists && is_among(status, inputs);
  if (standard || (exists && (!S_ISREG(status.st_mode) || names_a_descriptor(path)))) {
    if (replaces_input_) refuse("{} leads to the input file; name that file with -o instead", path_.string());
    descriptor_ = standard ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor_ < 0) throw_os_error("write", path_);
    return;
  }

  if (exists && access(path.c_str(), W_OK) != 0) throw_os_error("write", path_);
  if (exists && fs::is_symlink(path)) path_ = fs::canonical(path);
  const std::string partial = path_.string() + ".partial";
  if (struct stat other{}; stat(partial.c_str(), &other) == 0 && is_among(other, inputs)) {
    refuse("the output is first written to {}, which is an input; choose another name", partial);
  }
  file_.emplace(path_);
  // A private file must not be replaced by one that all can read.
  if (exists) chmod(partial.c_str(), status.st_mode);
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
