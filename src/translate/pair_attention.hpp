#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/pairs.hpp"
#include "search/searcher.hpp"
#include "tokenizer/tokenizers.hpp"

namespace heed {

/// The limit is in pieces. The maps grow with its square, and a larger one could not be read.
inline constexpr int longest_attended = 200;

/// Holds every layer's attention over one sentence pair.
struct PairAttention {
  std::string source;
  std::string target;
  /// The labels include end-of-sentence.
  std::vector<std::string> source_pieces;
  std::vector<std::string> target_pieces;
  std::vector<AttentionMap> maps;
  /// This is set if a side was cut to `longest_attended` pieces.
  bool shortened = false;
};

/// A blank target stands for the translation that `search` finds.
PairAttention attend_pair(Searcher& searcher, const Tokenizers& tokenizers, const TextPair& pair, SearchConfig search);

/// A predictive window's weights sum to less than one, so they are scaled first.
double entropy_in_bits(std::span<const float> weights);

/// Returns the entropy of the attention to the source, in bits, as a mean over every layer, head and target piece. A
/// model with no such attention has none.
std::optional<double> attention_entropy(std::span<const PairAttention> pairs);

}  // namespace heed
