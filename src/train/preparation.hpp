#pragma once

#include <memory>
#include <optional>

#include "backend/registry.hpp"
#include "checkpoint/checkpoints.hpp"
#include "checkpoint/weights.hpp"
#include "data/batches.hpp"
#include "evaluate/evaluation.hpp"
#include "train/memory.hpp"
#include "train/optim/schedule.hpp"
#include "train/record.hpp"

namespace heed {

/// All that a run needs before its first step.
struct Preparation {
  /// With every default fitted.
  Config config;
  Corpus corpus;
  TestSet validation;
  /// Where the run stands: at the checkpoint, or at step 0.
  RunRecord record;
  /// The weights of training.init_from, unless there is a checkpoint.
  std::unique_ptr<WeightsFile> base_weights;

  Workload workload(int threads) const;
  BatchStream batches() const;
};

/// What a run will train on. The defaults of a time budget depend on it.
struct Hardware {
  int threads;
  /// This counts the threads of the other ranks too.
  int all_threads = threads;
  const Device* device = &choose_device();
};

/// Reads and checks the data, makes the tokenizers, and logs a summary. Writes nothing to the model folder.
Preparation prepare(Config config, const std::optional<Checkpoint>& checkpoint, const Hardware& hardware);

/// The steps that max_steps and max_epochs allow together. 0: neither is set.
int64_t step_limit(const TrainingConfig& training, int64_t batches_per_epoch);

}  // namespace heed
