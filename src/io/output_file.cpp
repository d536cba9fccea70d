#include "io/output_file.hpp"

#include <algorithm>
#include <system_error>

#include "base/error.hpp"
#include "base/log.hpp"
#include "io/byte_stream.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

bool is_among(const std::optional<FileStatus>& file, std::span<const Path> inputs) {
  return file && file->is_regular && std::ranges::any_of(inputs, [&](const Path& input) {
           const auto status = input == "-" ? file_status(StandardStream::input) : file_status(file_on_disk(input));
           return status && status->device == file->device && status->inode == file->inode;
         });
}

/// A name such as /dev/stdout may lead to a regular file that the shell holds open, which must not be replaced.
bool names_a_descriptor(const Path& path) {
  const std::string& name = path.native();
  return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") || name.starts_with("/proc/");
}

}  // namespace

OutputFile::OutputFile(const Path& path, std::span<const Path> inputs) : path_(path), compressor_(path) {
  const bool standard = path == "-";
  if (standard) path_ = "standard output";
  const auto existing = standard ? file_status(StandardStream::output) : file_status(path);
  replaces_input_ = is_among(existing, inputs);
  if (standard || (existing && (!existing->is_regular || names_a_descriptor(path)))) {
    if (replaces_input_) refuse("{} leads to the input file; name that file with -o instead", path_.string());
    stream_ = standard ? OpenFile::standard_output() : OpenFile::for_appending(path, OpenFile::IfMissing::fail);
    return;
  }

  if (existing && !is_writable(path)) throw_os_error("write", path_);
  if (existing && fs::is_symlink(path)) path_ = fs::canonical(path);
  for (const Path& partial : AtomicFile::swept_names(path_)) {
    if (!is_among(file_status(partial), inputs)) continue;
    refuse("the output is first written to {}, which is an input; choose another name", partial.string());
  }
  file_.emplace(path_);
}

void OutputFile::write(std::string_view text) { put(compressor_.pack(text)); }

void OutputFile::put(std::string_view bytes) {
  if (file_) {
    file_->write(bytes);
  } else {
    stream_->write(bytes);
  }
}

void OutputFile::finish() {
  put(compressor_.finish());
  if (replaces_input_) keep_original();
  if (file_) file_->commit();
}

void OutputFile::keep_original() const {
  Path copy = path_.string() + ".orig";
  for (int number = 2; fs::exists(fs::symlink_status(copy)); ++number) {
    copy = fmt::format("{}.orig{}", path_.string(), number);
  }
  std::error_code no_links;
  fs::create_hard_link(path_, copy, no_links);
  if (no_links) fs::copy_file(path_, copy);
  log::warn("the output replaces the input {}, whose text is kept in {}", path_.string(), copy.string());
}

}  // namespace heed
