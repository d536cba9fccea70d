#pragma once

#include "autodiff/weight_source.hpp"
#include "base/vocabulary_shape.hpp"
#include "nn/config.hpp"
#include "nn/positions.hpp"

// These tell what can be known of a model without its weights. docs/models.md lists the parameters' names.
namespace heed {

ParameterTable parameters_of(const ModelConfig& config, const VocabularyShape& vocabulary);

/// Returns the floating-point operations to train on one target token, which are six for each weight of a product.
double training_flops(const ModelConfig& config, const VocabularyShape& vocabulary);

}  // namespace heed
