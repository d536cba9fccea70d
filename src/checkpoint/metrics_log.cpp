#include "checkpoint/metrics_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>
#include <string>

#include "base/error.hpp"
#include "checkpoint/model_folder.hpp"
#include "io/json_object.hpp"

namespace heed {
namespace {

// The file may have been shortened or edited since, so the cut is moved back to the end of a line.
uint64_t whole_lines_within(const Path& path, uint64_t limit) {
  if (limit == 0 || !std::filesystem::exists(path)) return 0;
  return read_file(path).rfind('\n', limit - 1) + 1;
}

void add_point(const JsonObject& line, LearningCurves& curves) {
  std::string event;
  LoggedPoint point;
  line.get("event", event);
  line.get("step", point.step);
  line.get("seconds", point.seconds);
  line.get("loss", point.loss);
  if (event == "train") {
    line.get("tokens", point.tokens);
    curves.train.push_back(point);
  } else if (event == "valid") {
    line.get("bleu", point.bleu);
    line.get("chrf", point.chrf);
    curves.valid.push_back(point);
  }
}

}  // namespace

LearningCurves read_curves(const Path& model_folder) {
  LearningCurves curves;
  const Path path = model_folder / metrics_file_name;
  if (!std::filesystem::exists(path)) return curves;
  std::istringstream lines(read_file(path));
  for (std::string line; std::getline(lines, line);) {
    try {
      add_point(JsonObject(line), curves);
    } catch (const InputError&) {
      continue;  // A kill may leave half a line, and a plot can do without it.
    }
  }
  return curves;
}

MetricsLog::MetricsLog(const Path& model_folder, uint64_t keep_bytes)
    : path_(model_folder / metrics_file_name),
      size_(whole_lines_within(path_, keep_bytes)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_os_error("write", path_);
  if (ftruncate(descriptor_, static_cast<off_t>(size_)) == 0) return;
  const int cause = errno;
  close(descriptor_);
  errno = cause;
  throw_os_error("write", path_);
}

MetricsLog::~MetricsLog() { close(descriptor_); }

void MetricsLog::append(std::string_view object) {
  const std::string line = std::string(object) + "\n";
  try {
    write_all(descriptor_, line, path_);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::resize_file(path_, size_, ignored);
    throw;
  }
  size_ += line.size();
}

uint64_t MetricsLog::sync() {
  if (fsync(descriptor_) != 0) throw_os_error("write", path_);
  return size_;
}

}  // namespace heed
