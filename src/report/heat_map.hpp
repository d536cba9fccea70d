#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "translate/pair_attention.hpp"

namespace heed {

struct HeatMap {
  std::string title;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  /// The values are [rows, columns], and run from 0 to 1.
  std::vector<float> values;
};

/// Names the four columns of a `multiway` mixture.
const std::vector<std::string>& mixture_names();

/// Takes one head of `map`, counting from 0, or else the mean of its heads.
HeatMap weights_of(const PairAttention& pair, const AttentionMap& map, std::optional<int> head);
/// Does the same for a map that has a mixture.
HeatMap mixture_of(const PairAttention& pair, const AttentionMap& map, std::optional<int> head);

/// Draws one SVG, in which the maps of each row stand side by side.
std::string heat_map_figure(std::span<const std::vector<HeatMap>> rows);

}  // namespace heed
