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
  /// [rows, columns], from 0 to 1.
  std::vector<float> values;
};

/// What the four columns of a `multiway` mixture are.
const std::vector<std::string>& mixture_names();

/// One head of `map`, from 0, or else the mean of its heads.
HeatMap weights_of(const PairAttention& pair, const AttentionMap& map, std::optional<int> head);
/// The same for a map that has a mixture.
HeatMap mixture_of(const PairAttention& pair, const AttentionMap& map, std::optional<int> head);

/// One SVG, with each of `rows` side by side.
std::string heat_map_figure(std::span<const std::vector<HeatMap>> rows);

}  // namespace heed
