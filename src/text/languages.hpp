#pragma once

#include <string>
#include <string_view>

namespace heed {

/// An empty language is unknown.
struct Languages {
  std::string source;
  std::string target;

  /// Returns these languages, with those of `others` where these have none.
  Languages or_else(const Languages& others) const {
    return {source.empty() ? others.source : source, target.empty() ? others.target : target};
  }
  bool operator==(const Languages&) const = default;
};

/// Gives one spelling for a language's tag or name: "EN_us", "eng-US" and "English" give "en-us", "en-us" and "en".
std::string language_tag(std::string_view name);

/// Gives the shortest code for a language and its script, by Unicode's CLDR: "deu_Latn" and "de-AT" give "de", "arb"
/// gives "ar", and "zh-TW" gives "zh-hant".
std::string iso_code(std::string_view name);

/// Gives language_tag() with the capitals of BCP 47, such as "pt-BR" and "zh-Hant".
std::string bcp47_tag(std::string_view name);

/// Tells whether two tags mean one language, whatever their regions.
bool is_same_language(std::string_view first, std::string_view second);

bool is_written_right_to_left(std::string_view name);

/// Tells whether `name` is the tag or name of a language that is known here.
bool is_language(std::string_view name);

/// Gives the English name, such as "German" for "de-AT". A code that CLDR lacks stays as it is.
std::string language_name(std::string_view name);

/// Returns 2 for the same tag, 1 if one only adds a region or script to the other (as "en-US" does to "en"), and
/// otherwise 0.
int language_match(std::string_view first, std::string_view second);

}  // namespace heed
