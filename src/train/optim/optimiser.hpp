#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "autodiff/parameter.hpp"
#include "checkpoint/checkpoints.hpp"
#include "config/config.hpp"
#include "tensor/workspace.hpp"

namespace heed {

/// Holds the weights, what Adam and Muon remember of them, and their running average. Each is a flat buffer, as are the
/// gradients. The work comes in chunks that any thread may take in any order, with the same result.
class Optimiser {
 public:
  /// `table` says what is frozen, and must outlive this. For a card, the chunks are as few and as large as can be.
  Optimiser(Backend& backend, const ParameterTable& table, const TrainingConfig& config, bool for_card);

  const DeviceBuffer& weights() const { return weights_; }
  /// Returns the weights to translate with, which are the running average once there is one.
  const DeviceBuffer& best_estimate() const { return average_ && has_stepped_ ? *average_ : weights_; }
  std::vector<StateBuffer> state() const;
  /// Call this once state() has been filled with that of a run after `step` steps.
  void resume_from(int64_t step) { has_stepped_ = step > 0; }

  size_t chunk_count() const { return chunks_.size(); }
  /// The gradient is summed in chunks of its own.
  size_t sum_chunk_count() const { return sum_chunks_.size(); }
  /// Adds one chunk of the other gradients to the first, and writes the squared norm of the sum to one float64.
  /// If there are `live_rows`, which rise, no other row of an embedding table has a gradient. Those rows are then moved
  /// rather than copied, so the other gradients' tables end as zeros.
  void sum_gradients(Workspace& workspace, size_t chunk, std::span<const DeviceBuffer* const> gradients,
                     std::span<const int> live_rows, const View& squared_norm) const;

  struct Step {
    int64_t number;
    double rate_factor;
    float gradient_scale;
    /// The gradient of each embedding table is set to zero while it is in cache.
    bool clears_tables;
  };
  /// Call this before the updates of each step.
  void begin_step(Workspace& workspace);
  void update(Workspace& workspace, size_t chunk, const DeviceBuffer& gradient, const Step& step);

 private:
  /// A chunk is some whole rows of one parameter, or both factors of an adapter. On a card it may be several
  /// neighbouring parameters, in rows of one cache line.
  struct Chunk {
    size_t offset;
    int rows;
    int cols;
    ParameterKind kind;
    bool is_new = false;
    /// An adapter's chunk names its matrix.
    const ParameterInfo* adapted = nullptr;
    /// On a card, Muon takes the matrices at these offsets too, which have the same shape.
    std::vector<size_t> twins;
    int first_row = 0;

    bool is_layer_matrix() const { return kind == ParameterKind::matrix; }
    View of(const DeviceBuffer& flat) const { return flat.view(offset, rows, cols); }
  };

  bool is_by_muon(const Chunk& chunk) const {
    return chunk.is_layer_matrix() && config_.optimizer == OptimizerType::muon;
  }
  /// Joins each chunk to the one that ends where it starts, if `are_alike` allows it.
  static std::vector<Chunk> joined(const std::vector<Chunk>& chunks,
                                   const std::function<bool(const Chunk&, const Chunk&)>& are_alike);
  void enlarge_chunks();
  /// Adds sign * B A to an adapter's matrix.
  void add_product(Workspace& workspace, const ParameterInfo& matrix, float sign) const;

  const ParameterTable* table_;
  const TrainingConfig config_;
  std::vector<Chunk> chunks_;
  std::vector<Chunk> sum_chunks_;
  DeviceBuffer weights_;
  DeviceBuffer momentum_;
  DeviceBuffer second_moment_;
  std::optional<DeviceBuffer> average_;
  bool has_stepped_ = false;
};

}  // namespace heed
