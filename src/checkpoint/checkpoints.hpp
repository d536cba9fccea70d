#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "autodiff/weight_source.hpp"
#include "base/os/files.hpp"

namespace heed {

/// Names a flat buffer of a run, such as the weights or the optimiser's momentum. It has a value for each weight.
struct StateBuffer {
  std::string name;
  const DeviceBuffer* flat;
  /// If there is one, this table lists what is saved, in place of the model's.
  const ParameterTable* part = nullptr;

  const ParameterTable& table_or(const ParameterTable& model) const { return part != nullptr ? *part : model; }
};

class TensorFile;

/// Holds one saved state of a run. Opening it checks every checksum, and a fault is an InputError.
class Checkpoint {
 public:
  explicit Checkpoint(const Path& file);

  int64_t step() const;
  /// Returns what the trainer gave to save().
  const std::string& progress() const;
  /// Returns the length that metrics.jsonl had when this was saved.
  uint64_t metrics_bytes() const;

  bool has_buffer(const std::string& name) const;
  /// Returns the buffer of this name, by parameter, from a checkpoint of any format. It refuses unless the buffer has
  /// exactly the parameters of `table`.
  std::unique_ptr<WeightSource> buffer(const std::string& name, const ParameterTable& table) const;
  /// Fills all the buffers, or else refuses and fills none.
  void restore(const ParameterTable& table, std::span<const StateBuffer> buffers) const;

 private:
  std::shared_ptr<const TensorFile> file_;
};

/// Manages the checkpoints/ folder of a model folder.
class Checkpoints {
 public:
  explicit Checkpoints(const Path& model_folder);

  /// Tells whether a path ends as that of a checkpoint does.
  static bool has_place_for(const Path& file);

  /// Returns the checkpoints, oldest first.
  std::vector<Path> files() const;
  /// Returns the newest that is whole, and warns of each that is not. It refuses if all of them are damaged.
  std::optional<Checkpoint> newest() const;
  /// Returns nothing if that checkpoint is missing or damaged.
  std::optional<Checkpoint> of_step(int64_t step) const;

  /// Writes one file, whole or not at all. `progress` is the trainer's own record, in UTF-8. Then deletes all but the
  /// `keep` newest up to this step.
  void save(int64_t step, const ParameterTable& table, std::span<const StateBuffer> buffers, std::string_view progress,
            uint64_t metrics_bytes, int keep) const;
  /// Deletes the checkpoints, and their folder unless it holds other files.
  void clear() const;

 private:
  Path folder_;
};

}  // namespace heed
