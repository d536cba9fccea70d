#pragma once

#include <string>
#include <string_view>

#include "data/corpus_config.hpp"

// These ask ICU, which has Unicode's data on the world's languages.
namespace heed {

/// Returns the text in lower case and without accents, so that "Inglés" and "INGLES" compare equal.
std::string folded(std::string_view text);

/// Returns the shortest spelling of a tag such as "xho" or "pt_BR", or nothing if the text is no language's tag.
std::string language_coded(std::string_view text);

/// Returns the code of the language with this name, which is folded and has no spaces, or nothing. A language may be
/// named in English, in itself, or in either of the `wanted` ones. These two and English may be named in any language.
std::string language_called(const std::string& name, const Languages& wanted);

/// Returns the tag for a language's code or name. Any other text is only put in lower case.
std::string standard_tag(std::string_view text, const Languages& wanted = {});

/// Tells whether a folded word is the region or script of `tag`, as "mx" and "mexico" are of "es-mx".
bool is_variety_of(const std::string& word, const std::string& tag);

/// Returns the letters that the language is written in, sorted and in lower case, or none if it is unknown.
std::u32string alphabet_of(const std::string& tag);

}  // namespace heed
