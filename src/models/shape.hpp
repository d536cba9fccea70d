#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "autodiff/weight_source.hpp"
#include "base/vocabulary_shape.hpp"
#include "nn/config.hpp"
#include "nn/positions.hpp"

// These tell what can be known of a model without its weights. docs/models.md lists the parameters' names.
namespace heed {

/// Holds the settings of one kind of attention that a model uses. It refers to the model's config.
struct AttentionBlock {
  /// This is the section of the config, such as "model.decoder.attention".
  std::string_view key;
  const AttentionConfig& config;
  const StackConfig& stack;
  /// This counts the layers that have such an attention.
  int layers;
};

/// The attention over the source comes first.
std::vector<AttentionBlock> attention_blocks(const ModelConfig& config);

/// Returns a sentence that blames the model's formulas for a result that is not finite, or nothing if it has none.
std::string formula_suspicion(const ModelConfig& config);

ParameterTable parameters_of(const ModelConfig& config, const VocabularyShape& vocabulary);

/// Returns the floating-point operations to train on one target token, which are six for each weight of a product.
double training_flops(const ModelConfig& config, const VocabularyShape& vocabulary);

}  // namespace heed
