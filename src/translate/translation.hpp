#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/attention_map.hpp"
#include "tokenizer/tokenizer.hpp"

namespace heed {

/// Space-separated words of the cleaned source and of its translation, from 0.
struct WordLink {
  int source;
  int target;
  auto operator<=>(const WordLink&) const = default;
};

struct Alternative {
  std::string text;
  /// log-probability / length ^ penalty. For a line that was translated in parts, the mean of theirs.
  double score = 0;
  /// On request: the pieces, end-of-sentence included, and the log-probability of each.
  std::vector<std::string> tokens;
  std::vector<double> token_scores;
  /// On request: one link for each target word.
  std::vector<WordLink> alignment;
};

/// The last layer but one of those that attend to the source, which Garg et al. 2019 found to align best. Null if
/// there is none.
const AttentionMap* aligning_layer(std::span<const AttentionMap> maps);

/// Links each target word to the source word that its pieces attend to most, over all heads of that layer.
std::vector<WordLink> align_words(std::span<const AttentionMap> maps, const Segmented& source, const Segmented& target);

struct TranslatedSegment {
  int first_source_word = 0;
  /// Best first. Never empty.
  std::vector<Alternative> alternatives;
};

/// A line's alternatives from those of its parts: the k-th joins the k-th of each part, or its last.
std::vector<Alternative> join_segments(std::span<TranslatedSegment> segments);

/// Drops each translation whose text an earlier one has.
void keep_distinct(std::vector<Alternative>& translations);

}  // namespace heed
