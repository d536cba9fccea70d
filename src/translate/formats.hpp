#pragma once

#include <cstdint>
#include <string>

#include "translate/translator.hpp"

// docs/translating.md shows each format.
namespace heed {

enum class OutputFormat { text, jsonl };

/// Gives text such as "0-0 1-2".
std::string pharaoh(const std::vector<WordLink>& links);

/// The result has its line end. Only an n-best list as text takes more than one line.
std::string format_translation(const TranslatedLine& line, int64_t number, OutputFormat format,
                               const DecodeOptions& options);

std::string format_score(const ScoredPair& pair, OutputFormat format, double length_penalty, bool token_scores);

}  // namespace heed
