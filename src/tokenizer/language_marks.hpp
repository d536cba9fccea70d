#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/languages.hpp"

namespace heed {

/// Some text before the source chooses a direction, such as "translate English to German: " or ">>de<< ".
struct LanguagePrefix {
  /// An empty source stands for any.
  Languages languages;
  std::string text;
};

/// A piece, such as "deu_Latn", marks a sentence of this language on either side.
struct LanguageTag {
  std::string code;
  std::string piece;
};

/// Holds what a multilingual model is told for one direction.
struct LanguageChoice {
  /// These are spelt as the model lists them.
  Languages languages;
  std::string prefix;
  std::string source_tag;
  std::string target_tag;
};

/// Says how a multilingual model is told its languages. It has either prefixes or tags, and other models have neither.
struct LanguageMarks {
  std::vector<LanguagePrefix> prefixes;
  std::vector<LanguageTag> tags;
  /// The source's tag follows its end token, and does not lead it.
  bool source_tag_last = false;
  /// The decoder starts from the target's tag, and does not read it after a start token.
  bool target_tag_starts = false;
  /// The model also translates a source that has no prefix, into a language of its own choice.
  bool is_optional = false;

  bool empty() const { return prefixes.empty() && tags.empty(); }
  /// Takes ISO codes, English names or the model's own codes. Returns nothing unless they pick one direction, for which
  /// an empty language may be enough.
  std::optional<LanguageChoice> find(const Languages& asked) const;
  /// Returns the tag of one language, or null.
  const LanguageTag* find_tag(const std::string& asked) const;
  bool lists_source(const std::string& code) const;
  /// Lists every direction. A model that takes any source is said to take `source`, or else each of its targets.
  std::vector<Languages> pairs(const std::string& source) const;
  /// Gives text such as "en to de, fr, ro", or for many languages their number and the first few.
  std::string describe() const;
};

/// Explains why marks.find(asked) gives nothing, by throwing InputError.
[[noreturn]] void refuse_languages(const LanguageMarks& marks, const Languages& asked);

/// Gives each of a model's own codes a short one, such as "de" for "deu_Latn". No two are the same.
std::vector<std::string> short_codes(const std::vector<std::string>& own_codes);

}  // namespace heed
