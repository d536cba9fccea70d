#pragma once

#include <memory>
#include <optional>

#include "backend/registry.hpp"
#include "checkpoint/checkpoints.hpp"
#include "data/batches.hpp"
#include "evaluate/evaluation.hpp"
#include "train/memory.hpp"
#include "train/optim/schedule.hpp"
#include "train/record.hpp"

namespace heed {

/// What a run will train on. The defaults of a time budget depend on it.
struct Hardware {
  int threads;
  /// This counts the threads that train, on the other ranks too. A card counts as one.
  int all_threads = threads;
  const Device* device = &choose_device();

  double memory() const { return device->is_card() ? device->card_bytes() : memory_limit(); }
};

/// All that a run needs before its first step.
struct Preparation {
  /// Every default is fitted, and the whole has been validated.
  Config config;
  Corpus corpus;
  TestSet validation;
  /// The run stands at the checkpoint, or at step 0.
  RunRecord record;
  /// These are the weights of training.init_from. A resumed run has none, since its checkpoint replaces them.
  std::unique_ptr<WeightSource> base_weights;

  Workload workload(const Hardware& hardware) const;
  BatchStream batches() const;
};

/// Describes one process alone. If `device` is null, choose_device() picks one.
inline Hardware hardware_of(const Device* device, int threads) {
  const Device& chosen = choose_device(device);
  return {threads, chosen.training_threads(threads), &chosen};
}

/// Takes a parsed config to its final form, reads and tokenises the data, and logs a summary. It writes nothing to the
/// model folder.
Preparation prepare(const Config& config, const std::optional<Checkpoint>& checkpoint, const Hardware& hardware);

/// Returns the steps that max_steps and max_epochs allow together, or 0 if neither is set.
int64_t step_limit(const TrainingConfig& training, int64_t batches_per_epoch);

}  // namespace heed
