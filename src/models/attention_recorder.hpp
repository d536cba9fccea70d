#pragma once

#include <span>
#include <vector>

#include "models/attention_map.hpp"
#include "models/model.hpp"

namespace heed {

/// Every layer's attention as the model is forced to give `target`: the encoder's, the decoder's own, then across.
std::vector<AttentionMap> record_attention(Context& context, const Model& model, std::span<const int> source,
                                           std::span<const int> target);

}  // namespace heed
