#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/os/open_file.hpp"

namespace heed {

/// Appends to a model folder's metrics.jsonl.
class MetricsLog {
 public:
  /// Cuts the file back to `keep_bytes`: 0 for a new run, else Checkpoint::metrics_bytes().
  MetricsLog(const Path& model_folder, uint64_t keep_bytes);

  /// Takes one JSON object, without a line end. A failed write leaves no half line.
  void append(std::string_view object);
  /// Makes the lines so far durable, and returns their length for Checkpoints::save().
  uint64_t sync();

 private:
  OpenFile file_;
  uint64_t size_;
};

/// Holds one line of metrics.jsonl.
struct LoggedPoint {
  double step = 0;
  double seconds = 0;
  double loss = 0;
  /// Only training lines have this.
  double tokens = 0;
  /// Only validation lines have these.
  double bleu = 0;
  double chrf = 0;
};

struct LearningCurves {
  std::vector<LoggedPoint> train;
  std::vector<LoggedPoint> valid;
};

/// A folder with no metrics.jsonl, such as an imported one, has empty curves. Lines that cannot be read are left out.
LearningCurves read_curves(const Path& model_folder);

}  // namespace heed
