#pragma once

#include <optional>
#include <span>
#include <vector>

#include "autodiff/parameter.hpp"
#include "checkpoint/checkpoints.hpp"
#include "config/config.hpp"
#include "tensor/flat_buffer.hpp"
#include "tensor/workspace.hpp"

namespace heed {

/// The weights, what Adam and Muon remember of them, and their running average. Its work comes in parts that any
/// thread may take in any order, with the same result.
class Optimiser {
 public:
  Optimiser(Backend& backend, const ParameterTable& table, const TrainingConfig& config);

  std::span<float> weights() const { return weights_.values(); }
  std::span<const float> best_estimate() const;
  std::vector<StateBuffer> state();

  size_t chunk_count() const { return chunks_.size(); }
  /// Adds this part of the other workers' gradients to the first's. Returns the squared norm of the sum.
  double sum_gradients(Workspace& workspace, size_t chunk, std::span<float* const> gradients) const;

  struct Step {
    int64_t number;
    double rate_factor;
    float gradient_scale;
  };
  /// Comes before a step's updates.
  void begin_step();
  void update(Workspace& workspace, size_t chunk, float* gradient, const Step& step);

 private:
  struct Chunk {
    size_t offset;
    int rows;
    int cols;
    ParameterKind kind;

    bool is_layer_matrix() const { return kind == ParameterKind::matrix; }
    View of(float* flat) const { return dense(flat + offset, rows, cols); }
  };

  TrainingConfig config_;
  std::vector<Chunk> chunks_;
  FlatBuffer weights_;
  FlatBuffer momentum_;
  FlatBuffer second_moment_;
  std::optional<FlatBuffer> average_;
  /// A float, to be saved with the buffers.
  float has_stepped_ = 0;
};

}  // namespace heed
