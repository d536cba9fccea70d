#pragma once

#include <span>
#include <vector>

#include "models/attention_map.hpp"
#include "text/words.hpp"
#include "tokenizer/tokenizer.hpp"

namespace heed {

/// Says where in the source each piece of a translation comes from. It has only the pieces that are text.
struct Alignment {
  /// Each of the S source pieces begins at this byte of its text.
  std::vector<size_t> source_places;
  std::vector<Stretch> target_pieces;
  /// This is [T, S], and each row sums to 1.
  std::vector<float> weights;

  /// Returns the mean of the rows of the pieces that overlap some bytes of the target.
  std::vector<float> weights_of(Stretch target) const;
};

/// `maps` are those of the pair, and may have no attention to the source.
Alignment align(std::span<const AttentionMap> maps, const Segmented& source, const Segmented& target);

/// Goes by one head alone: with a delay of 0 at the step that writes each piece, and with 1 at the step that reads it.
Alignment align_by_head(const AttentionMap& map, int head, int delay, const Segmented& source, const Segmented& target);

/// Picks the last layer but one of those that attend to the source, which is the clearest to look at (Garg et al.
/// 2019). Returns null if there is none.
const AttentionMap* aligning_layer(std::span<const AttentionMap> maps);

}  // namespace heed
