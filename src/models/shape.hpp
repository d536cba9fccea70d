#pragma once

#include "autodiff/weight_source.hpp"
#include "base/vocabulary_shape.hpp"
#include "models/config.hpp"
#include "nn/positions.hpp"

// What can be known of a model without its weights. docs/models.md lists the parameters' names.
namespace heed {

ParameterTable parameters_of(const ModelConfig& config, const VocabularyShape& vocabulary);

/// Floating-point operations to train on one target token: six for each weight that a product uses.
double training_flops(const ModelConfig& config, const VocabularyShape& vocabulary);

}  // namespace heed
