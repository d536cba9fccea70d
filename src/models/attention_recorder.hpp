#pragma once

#include <span>
#include <vector>

#include "models/attention_map.hpp"
#include "models/model.hpp"

namespace heed {

/// Forces the model to give `target`, and returns every layer's attention: first the encoder's, then the decoder's
/// self-attention, then its attention over the source.
std::vector<AttentionMap> record_attention(Context& context, const Model& model, std::span<const int> source,
                                           std::span<const int> target);

}  // namespace heed
