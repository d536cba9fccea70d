#pragma once

#include <optional>
#include <set>
#include <vector>

#include "data/pairs.hpp"
#include "search/searcher.hpp"
#include "tokenizer/tokenizers.hpp"
#include "translate/alignment.hpp"
#include "translate/translation.hpp"

// These link the words of a sentence to those of a given translation. Words have spaces between them.
namespace heed {

/// The limit is in pieces, on either side. Memory grows with its square.
inline constexpr int longest_aligned = 512;

using WordLinks = std::set<WordLink>;

/// Says how much of each target word comes from each source word.
struct WordWeights {
  int targets;
  int sources;
  /// This is [targets, sources]. Each row sums to 1, or to 0 for a word that the model does not see.
  std::vector<float> values;

  float at(int target, int source) const { return values[target * sources + source]; }
};

struct WordAttention {
  struct Side {
    Segmented segmented;
    /// These bound the words in the segmented text. One that cleaning removes is empty.
    std::vector<Stretch> words;
  };
  Side source;
  Side target;
  std::vector<AttentionMap> maps;

  WordWeights of_all_heads() const;
  /// With a delay of 0 it goes by the step that writes each piece, and with 1 by the step that reads it.
  WordWeights of_head(const AttentionMap& map, int head, int delay) const;
};

/// Gives nothing if a side is blank, or has more than `longest_aligned` pieces.
std::optional<WordAttention> attend_words(Searcher& searcher, const Tokenizers& tokenizers, const TextPair& pair);

/// Links each target word to its likeliest source.
WordLinks likeliest_links(const WordWeights& weights);
/// Links the words that a model is sure enough of.
WordLinks one_way_links(const WordWeights& weights);
/// Goes by the mean of two models. `back` is from the one of the other direction, so its targets are the sources.
WordLinks two_way_links(const WordWeights& there, const WordWeights& back);

}  // namespace heed
