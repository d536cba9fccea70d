#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/bleu_tokenizers.hpp"

// These find what makes a score say less than it seems to. They change no score.
namespace heed {

/// Returns a warning, which calls the lines `name`, if less than a quarter have the four tokens that BLEU needs.
std::optional<std::string> short_lines_pitfall(std::span<const std::string> lines, std::string_view name,
                                               BleuTokenizer tokenizer);

/// Returns that warning, and one for each way in which the two sides are written differently: in tokens or subword
/// pieces on one side only, or with accents in two forms. Each reference has a line for each hypothesis.
std::vector<std::string> scoring_pitfalls(std::span<const std::string> hypotheses, const References& references,
                                          BleuTokenizer tokenizer);

}  // namespace heed
