#pragma once

#include "autodiff/parameter.hpp"
#include "base/vocabulary_shape.hpp"
#include "config/config.hpp"

namespace heed {

/// Says which of a model's weights a run changes. All three tables describe the same flat buffers.
struct TrainedParameters {
  TrainedParameters(ParameterTable model, const TrainingConfig& training, const VocabularyShape& vocabulary);

  /// This has the model's parameters, marked with what is frozen and what is new, and after them any adapters.
  ParameterTable all;
  ParameterTable adapters;
  /// This has just the rows that the optimiser updates.
  ParameterTable learning;
};

}  // namespace heed
