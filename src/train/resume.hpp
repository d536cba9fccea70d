#pragma once

#include "checkpoint/checkpoints.hpp"
#include "checkpoint/model_folder.hpp"
#include "train/preparation.hpp"
#include "train/train_step.hpp"

namespace heed {

/// Fills the TrainStep from a checkpoint. A running average that the checkpoint lacks starts at its weights.
void restore_state(const Checkpoint& checkpoint, TrainStep& train_step);

/// Makes sure that model.safetensors holds the best model so far, and rebuilds it from the checkpoint of that step if
/// it is missing or damaged. Returns false, with a warning, if there is no such checkpoint either.
bool recover_best_model(const ModelFolderWriter& folder, const Preparation& prepared, const ParameterTable& table);

}  // namespace heed
