#pragma once

#include <string_view>
#include <vector>

// The names in each registry of layers. They are the values that the config's keys accept.
namespace heed {

struct ScoreName {
  std::string_view name;
  std::string_view formula;
  /// This tells whether `attention.dim` means anything to the score.
  bool has_hidden_layer;
};

std::vector<ScoreName> score_names();
std::vector<std::string_view> position_names();
std::vector<std::string_view> normalizer_names();
std::vector<std::string_view> norm_names();
std::vector<std::string_view> feed_forward_names();

}  // namespace heed
