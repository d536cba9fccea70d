#include "checkpoint/metrics_log.hpp"

#include <nlohmann/json.hpp>

#include <sstream>
#include <string>

#include "checkpoint/model_files.hpp"
#include "io/json.hpp"

namespace heed {
namespace {

// The file may have been shortened or edited since, so the cut is moved back to the end of a line.
uint64_t whole_lines_within(const Path& path, uint64_t limit) {
  if (limit == 0) return 0;
  return read_file(path).rfind('\n', limit - 1) + 1;
}

void add_point(const OrderedJson& line, LearningCurves& curves) {
  std::string event;
  LoggedPoint point;
  line.at("event").get_to(event);
  line.at("step").get_to(point.step);
  line.at("seconds").get_to(point.seconds);
  line.at("loss").get_to(point.loss);
  if (event == "train") {
    line.at("tokens").get_to(point.tokens);
    curves.train.push_back(point);
  } else if (event == "valid") {
    line.at("bleu").get_to(point.bleu);
    line.at("chrf").get_to(point.chrf);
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
      add_point(OrderedJson::parse(line), curves);
    } catch (const OrderedJson::exception&) {
      continue;  // A kill may leave half a line, and a plot can do without it.
    }
  }
  return curves;
}

MetricsLog::MetricsLog(const Path& model_folder, uint64_t keep_bytes)
    : file_(OpenFile::for_appending(model_folder / metrics_file_name, OpenFile::IfMissing::create)),
      size_(whole_lines_within(file_.name(), keep_bytes)) {
  file_.truncate(size_);
}

void MetricsLog::append(std::string_view object) {
  const std::string line = std::string(object) + "\n";
  try {
    file_.write(line);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::resize_file(file_.name(), size_, ignored);
    throw;
  }
  size_ += line.size();
}

uint64_t MetricsLog::sync() {
  file_.sync();
  return size_;
}

}  // namespace heed
