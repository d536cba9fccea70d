#pragma once

#include <cstdint>
#include <functional>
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
#include "tensor/device.hpp"
#include "train/distributed/communicator.hpp"

namespace heed {

struct UpdateResult {
  /// This is the label-smoothed loss for one target token, before the update.
  double loss;
  /// This is the norm before clipping.
  double gradient_norm;
  /// This is false if the loss or the gradient was not finite. The weights and the optimiser are then as they were.
  bool applied;
};

/// Owns a model's weights on a device, and improves them one batch at a time on a pool of threads.
class TrainStep {
 public:
  /// Reads config.model, config.training and config.seed, and draws the starting weights. If there are `ranks`, each
  /// of them makes a TrainStep and gives it the same batches, and it works on its own share of each.
  TrainStep(const Config& config, const VocabularyShape& vocabulary, const Device& device, int threads,
            Communicator* ranks = nullptr);
  ~TrainStep();

  /// Estimates the bytes that such a TrainStep takes, on sentences of up to `longest` pieces.
  static double memory_needed(const Config& config, const VocabularyShape& vocabulary, int threads, int longest,
                              bool on_card);

  const Device& device() const { return *device_; }
  const ParameterTable& parameters() const;
  /// Returns the flat buffer. It may be written before the first update, to start from other weights.
  const DeviceBuffer& weights() const;
  /// Returns the weights to translate with, which are the running average once there is one.
  const DeviceBuffer& best_estimate() const;
  /// Returns all that a checkpoint must save and restore, the weights included.
  std::vector<StateBuffer> state() const;
  /// Call this once state() has been filled with that of a run after `step` steps.
  void resume_from(int64_t step);

  /// `step` counts from 1, and keys dropout. `rate_factor` is the schedule's share of the peak learning rate.
  /// If the step is applied, one of the threads calls `meanwhile` once `batch` is no longer needed.
  UpdateResult update(const Batch& batch, int64_t step, double rate_factor,
                      const std::function<void()>& meanwhile = {});

  /// Gives the workers' scratch memory back, to make room for validation.
  void release_scratch();
  /// Returns the most of it that has been in use.
  size_t scratch_peak_bytes() const;

  void start_profile();
  /// Returns the time by kernel since start_profile(), largest first.
  std::vector<ProfileEntry> profile() const;

 private:
  class State;
  const Device* device_;
  std::unique_ptr<State> state_;
};

}  // namespace heed
