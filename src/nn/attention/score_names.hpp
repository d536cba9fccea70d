#pragma once

#include <string_view>
#include <vector>

namespace heed {

struct ScoreName {
  std::string_view name;
  std::string_view formula;
  /// Whether `attention.dim` means anything to it.
  bool has_hidden_layer;
};

/// Every registered attention score.
std::vector<ScoreName> score_names();

}  // namespace heed
