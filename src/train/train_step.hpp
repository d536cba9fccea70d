#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "autodiff/parameter.hpp"
#include "base/sequences.hpp"
#include "base/vocabulary_shape.hpp"
#include "checkpoint/checkpoints.hpp"
#include "config/config.hpp"
#include "report/description.hpp"
#include "train/distributed/communicator.hpp"

namespace heed {

struct UpdateResult {
  /// Label-smoothed, for a target token, before the update.
  double loss;
  /// Before clipping.
  double gradient_norm;
  /// False if the loss or the gradient was not finite. The weights and the optimiser are then left as they were.
  bool applied;
};

/// Owns a model's weights, and improves them one batch at a time on a team of threads.
class TrainStep {
 public:
  /// Reads config.model, config.training and config.seed, and draws the starting weights.
  /// With `ranks`, each of them makes an TrainStep and gives it the same batches, and it works on its share of each.
  TrainStep(const Config& config, const VocabularyShape& vocabulary, int threads, Communicator* ranks = nullptr);
  ~TrainStep();

  /// An estimate of the bytes that such an TrainStep takes, on sentences of up to `longest` pieces.
  static double memory_needed(const Config& config, const VocabularyShape& vocabulary, int threads, int longest);

  const ParameterTable& parameters() const;
  /// The flat buffer. Writable before the first update, to start from other weights.
  std::span<float> weights();
  /// The weights to translate with: the running average, if there is one yet.
  std::span<const float> best_estimate() const;
  /// All that a checkpoint must save and restore, the weights included.
  std::vector<StateBuffer> state();

  /// `step` counts from 1, and keys dropout. `rate_factor` is the schedule's share of the peak learning rate.
  UpdateResult update(const Batch& batch, int64_t step, double rate_factor);

  /// Gives the workers' scratch memory back, to make room for validation.
  void release_scratch();

  void start_profile();
  /// Time by kernel since start_profile(), largest first.
  std::vector<ProfileEntry> profile() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace heed
