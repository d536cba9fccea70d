#pragma once

#include <span>
#include <string>
#include <vector>

#include "translate/routes.hpp"

namespace heed {

struct CaseChange {
  Stretch word;
  std::string text;
  /// The word's translation is to be in capitals.
  bool is_shouted = false;
};

/// Is cheap, and false for most sentences in which ordinary_case() would change nothing.
bool may_have_unusual_case(std::string_view text);

/// Writes a sentence in CAPITALS or Title Case as the model is used to, which its vocabulary shows: a common spelling
/// has few pieces, and early ones. `words` are the sentence's runs of letters.
std::vector<CaseChange> ordinary_case(std::string_view text, std::span<const Stretch> words, const Route& route);

}  // namespace heed
