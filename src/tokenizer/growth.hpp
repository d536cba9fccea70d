#pragma once

#include <set>
#include <vector>

#include "tokenizer/tokenizers.hpp"

namespace heed {

/// Describes what a run will train on.
struct VocabularyNeeds {
  /// There is one for each corpus.
  std::vector<Languages> directions;
  /// Without this, a source prefix stands in for any direction of a model that has prefixes.
  bool needs_prefixes = true;
  std::set<std::string> source_characters;
  std::set<std::string> target_characters;
};

/// Adds the languages and the characters that the tokenizers lack, and logs them. Each old piece keeps its id. A model
/// that has no marks gets them only for several directions.
Tokenizers grown_tokenizers(const Tokenizers& base, const VocabularyNeeds& needs);

}  // namespace heed
