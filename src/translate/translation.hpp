#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/attention_map.hpp"
#include "tokenizer/tokenizer.hpp"

namespace heed {

/// Links a space-separated word of the cleaned source to one of its translation. Both count from 0.
struct WordLink {
  int source;
  int target;
  auto operator<=>(const WordLink&) const = default;
};

struct Alternative {
  std::string text;
  /// The score is log-probability / length ^ penalty. A line of several segments has the mean of theirs.
  double score = 0;
  /// On request, these hold the pieces, with end-of-sentence, and the log-probability of each.
  std::vector<std::string> tokens;
  std::vector<double> token_scores;
  /// On request, there is one link for each target word.
  std::vector<WordLink> alignment;
};

/// Picks the last layer but one of those that attend to the source, which Garg et al. 2019 found to align best. Returns
/// null if there is none.
const AttentionMap* aligning_layer(std::span<const AttentionMap> maps);

/// Links each target word to the source word that its pieces attend to most, over all heads of that layer.
std::vector<WordLink> align_words(std::span<const AttentionMap> maps, const Segmented& source, const Segmented& target);

struct TranslatedSegment {
  int first_source_word = 0;
  /// The best comes first, and there is always one.
  std::vector<Alternative> alternatives;
};

/// Makes a line's alternatives from its segments'. The k-th joins the k-th of each segment, or that segment's last.
std::vector<Alternative> join_segments(std::span<TranslatedSegment> segments);

/// Drops each translation whose text an earlier one has.
void keep_distinct(std::vector<Alternative>& translations);

}  // namespace heed
