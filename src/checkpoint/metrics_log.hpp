#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"

namespace heed {

/// A model folder's metrics.jsonl, open for appending.
class MetricsLog {
 public:
  /// Cuts the file back to `keep_bytes`: 0 for a new run, else Checkpoint::metrics_bytes().
  MetricsLog(const Path& model_folder, uint64_t keep_bytes);
  ~MetricsLog();
  MetricsLog(const MetricsLog&) = delete;
  MetricsLog& operator=(const MetricsLog&) = delete;

  /// One JSON object, without a line end. A failed write leaves no half line.
  void append(std::string_view object);
  /// Makes the lines so far durable, and returns their length for Checkpoints::save().
  uint64_t sync();

 private:
  Path path_;
  uint64_t size_;
  int descriptor_;
};

/// A line of metrics.jsonl.
struct LoggedPoint {
  double step = 0;
  double seconds = 0;
  double loss = 0;
  /// Training lines only.
  double tokens = 0;
  /// Validation lines only.
  double bleu = 0;
  double chrf = 0;
};

struct LearningCurves {
  std::vector<LoggedPoint> train;
  std::vector<LoggedPoint> valid;
};

/// Empty for a folder with no metrics.jsonl, such as an imported one. Lines that cannot be read are left out.
LearningCurves read_curves(const Path& model_folder);

}  // namespace heed
