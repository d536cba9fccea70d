#pragma once

#include <string>
#include <vector>

#include "tokenizer/config.hpp"
#include "tokenizer/tokenizers.hpp"

namespace heed {

/// The sentences must have been cleaned.
struct TextSample {
  std::vector<std::string> source;
  std::vector<std::string> target;
};

/// SentencePiece learns from no longer sentence than this, in bytes.
constexpr size_t longest_sample_sentence = 4192;

/// Counts the distinct characters of both sides, each of which takes a piece.
int count_characters(const TextSample& sample);

/// Loads the models that `config` names, and trains the others. The same sample always gives the same bytes.
Tokenizers make_tokenizers(const TokenizerConfig& config, const TextSample& sample);

/// Gives a notice for each side that has fewer pieces than `config` asked for.
void log_shrinking(const TokenizerConfig& config, const Tokenizers& tokenizers);

}  // namespace heed
