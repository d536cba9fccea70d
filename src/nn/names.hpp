#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "nn/config.hpp"

// The names in each registry of layers. They are the values that the config's keys accept.
namespace heed {

struct ScoreName {
  std::string_view name;
  std::string_view formula;
};

/// A score tells the layer and the config's checks this about itself.
struct ScoreTraits {
  /// The score is this times the dot product of a prepared query and key, so a fused kernel may stand in for it.
  std::optional<float> dot_scale;
  /// If this is false, the score takes queries and keys as they come, which spares the fused kernel a copy.
  bool prepares = true;
  /// The weights are those dot products over their sum, so keys and values may be summed before any query comes.
  bool is_linear = false;
  /// The score reads the weights of earlier steps.
  bool has_history = false;
  /// The backward pass keeps about this many floats for each pair in each head, besides its score and its weight.
  int pair_floats = 0;
  /// The score is the same for all the keys of a query, most likely by a slip.
  bool ignores_keys = false;
};

std::vector<ScoreName> score_names();
/// These two build the score to ask it, and refuse a formula that has a mistake.
ScoreTraits score_traits(const AttentionConfig& attention, const StackConfig& stack, int model_dim);
bool has_hidden_layer(const std::string& score);

std::vector<std::string_view> position_names();
std::vector<std::string_view> normalizer_names();
std::vector<std::string_view> norm_names();
std::vector<std::string_view> feed_forward_names();

}  // namespace heed
