#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tokenizer/tokenizers.hpp"

namespace heed {

/// Tells whether the text after a stand-in makes another word of it. "X" is often followed by more capitals, since
/// models know it from Roman numerals, and it then still counts as itself.
bool runs_on(std::string_view stand_in, std::string_view rest);

/// A stand-in is a short word that a model reads in place of text that must not change, and that it is to copy. These
/// are the ones that both of its vocabularies can spell, with the best first.
struct StandIns {
  explicit StandIns(const Tokenizers& tokenizers);

  /// They are capitals that are seldom words, such as "X".
  std::vector<std::string> letters;
  /// They have two digits.
  std::vector<std::string> numbers;
};

}  // namespace heed
