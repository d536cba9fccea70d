#pragma once

#include <cstdint>
#include <string_view>

#include "base/files.hpp"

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

}  // namespace heed
