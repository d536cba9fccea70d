#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"

namespace heed {

struct StateBuffer {
  std::string name;
  std::span<float> values;
};

class TensorFile;

/// One saved state of a run. Opening it checks every checksum; a fault is an InputError.
class Checkpoint {
 public:
  explicit Checkpoint(const Path& file);

  int64_t step() const;
  /// What the trainer gave to save().
  const std::string& progress() const;
  /// The length of metrics.jsonl when it was saved.
  uint64_t metrics_bytes() const;

  /// One buffer, such as the weights to average. Valid as long as this object.
  std::span<const float> buffer(const std::string& name) const;
  /// Refuses if a buffer is missing or has another size.
  void restore(std::span<const StateBuffer> buffers) const;

 private:
  std::shared_ptr<const TensorFile> file_;
};

/// The checkpoints/ folder of a model folder.
class Checkpoints {
 public:
  explicit Checkpoints(const Path& model_folder);

  /// Oldest first.
  std::vector<Path> files() const;
  /// The newest that is whole, with a warning for each that is not. Refuses if there are some and all are damaged.
  std::optional<Checkpoint> newest() const;

  /// Writes one file, whole or not at all. `progress` is the trainer's own record, in UTF-8. Then deletes all but the
  /// `keep` newest up to this step.
  void save(int64_t step, std::span<const StateBuffer> buffers, std::string_view progress, uint64_t metrics_bytes,
            int keep) const;
  /// Deletes the checkpoints, and their folder unless it holds other files.
  void clear() const;

 private:
  Path folder_;
};

}  // namespace heed
