#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/pairs.hpp"
#include "search/searcher.hpp"
#include "tokenizer/tokenizers.hpp"

namespace heed {

/// In pieces. The maps grow with its square, and a larger one could not be read.
inline constexpr int longest_attended = 200;

/// Every layer's attention over one sentence pair.
struct PairAttention {
  std::string source;
  std::string target;
  /// Labels, end-of-sentence included.
  std::vector<std::string> source_pieces;
  std::vector<std::string> target_pieces;
  std::vector<AttentionMap> maps;
  /// Whether a side was cut to `longest_attended` pieces.
  bool shortened = false;
};

/// A blank target stands for the translation that `search` finds.
PairAttention attend_pair(Searcher& searcher, const Tokenizers& tokenizers, const TextPair& pair, SearchConfig search);

/// In bits: the mean over every layer, head and target piece of the attention to the source. None if there is none.
std::optional<double> attention_entropy(std::span<const PairAttention> pairs);

}  // namespace heed
