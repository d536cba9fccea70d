#pragma once

#include <string_view>
#include <vector>

// The names in each registry of layers. They are the values that the config's keys accept.
namespace heed {

struct ScoreName {
  std::string_view name;
  std::string_view formula;
  /// Whether `attention.dim` means anything to this score.
  bool has_hidden_layer;
};

std::vector<ScoreName> score_names();
inline std::vector<std::string_view> position_names() { return {"sinusoidal", "learned", "none"}; }
inline std::vector<std::string_view> normalizer_names() { return {"softmax"}; }
inline std::vector<std::string_view> norm_names() { return {"layer"}; }
inline std::vector<std::string_view> feed_forward_names() { return {"relu", "gelu", "swish"}; }

}  // namespace heed
