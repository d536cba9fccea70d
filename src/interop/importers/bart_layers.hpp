#pragma once

#include "interop/renamed_weights.hpp"

// Marian, M2M100, NLLB and mBART are all laid out as BART is in `transformers`.
namespace heed {

/// Reads the width, and both stacks' sizes and activation.
ModelConfig read_bart_sizes(const ForeignSettings& settings, const char* usual_activation);

/// Adds the rows for all that lies within the layers.
void add_bart_layers(TensorNames& names);

}  // namespace heed
