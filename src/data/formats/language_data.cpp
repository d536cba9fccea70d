#include "data/formats/language_data.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uloc.h>
#include <unicode/uniset.h>
#include <unicode/ures.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>

#include "text/languages.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

using LanguageNames = std::unordered_map<std::string, std::string>;

// ICU stands in the system's own locale for one that it lacks, which must not decide what a file means.
bool was_found(UErrorCode status) { return U_SUCCESS(status) != 0 && status != U_USING_DEFAULT_WARNING; }

/// Calls one of ICU's uloc_getDisplay functions, and returns the name as language_called() takes it.
template <typename Display>
std::string display_name(const Display& display, const std::string& tag, const std::string& locale) {
  std::array<UChar, 80> name{};
  UErrorCode status = U_ZERO_ERROR;
  const int length = display(tag.c_str(), locale.c_str(), name.data(), name.size(), &status);
  std::string text;
  if (was_found(status)) icu::UnicodeString(name.data(), length).toUTF8String(text);
  text = folded(text);
  std::erase_if(text, [](char byte) { return byte == ' ' || byte == '-'; });
  return text;
}

const std::set<std::string>& written_languages() {
  static const std::set<std::string> all = [] {
    std::set<std::string> codes;
    for (int index = 0; index < uloc_countAvailable(); ++index) {
      const std::string_view locale = uloc_getAvailable(index);
      codes.emplace(locale.substr(0, locale.find('_')));
    }
    return codes;
  }();
  return all;
}

void add_name(LanguageNames& names, const std::string& code, const std::string& locale) {
  std::string name = display_name(uloc_getDisplayLanguage, code, locale);
  if (name.size() <= 3) return;
  names.emplace(name, code);
  // Chinese has two endings for a language's name, and ICU gives only one.
  if (name.ends_with("语") || name.ends_with("語")) names.emplace(name.replace(name.size() - 3, 3, "文"), code);
}

// These are the names that a language has for all others, and theirs for it. The empty code gives each one's own name.
const LanguageNames& names_around(const std::string& code) {
  thread_local std::map<std::string, LanguageNames> known;
  const auto [entry, is_new] = known.try_emplace(code);
  if (!is_new) return entry->second;
  for (const std::string& other : written_languages()) {
    if (code.empty() || written_languages().contains(code)) add_name(entry->second, other, code.empty() ? other : code);
    if (!code.empty()) add_name(entry->second, code, other);
  }
  return entry->second;
}

std::string before_variety(const std::string& tag) { return tag.substr(0, tag.find('-')); }

}  // namespace

std::string folded(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return ascii_lowercase(text);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* decomposer = icu::Normalizer2::getNFKDInstance(status);
  const icu::UnicodeString whole = decomposer->normalize(icu::UnicodeString::fromUTF8(text).foldCase(), status);
  icu::UnicodeString bare;
  for (int at = 0; at < whole.length(); at = whole.moveIndex32(at, 1)) {
    if (u_charType(whole.char32At(at)) != U_NON_SPACING_MARK) bare.append(whole.char32At(at));
  }
  std::string result;
  return bare.toUTF8String(result);
}

std::string language_coded(std::string_view text) {
  constexpr size_t longest_tag = 14;
  const size_t length = std::min(text.find_first_of("-_"), text.size());
  if (length < 2 || length > 3 || text.size() > longest_tag) return {};
  const std::string tag = language_tag(text);
  if (tag.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) return {};
  const std::string primary = before_variety(tag);
  std::array<char, ULOC_LANG_CAPACITY> code{};
  UErrorCode status = U_ZERO_ERROR;
  uloc_getLanguage(primary.c_str(), code.data(), code.size(), &status);
  if (display_name(uloc_getDisplayLanguage, code.data(), "en").empty() || code[0] == 0) return {};
  return code.data() + tag.substr(primary.size());
}

std::string language_called(const std::string& name, const Languages& wanted) {
  if (name.size() <= 3) return {};
  if (name.find_first_of("-_") == std::string::npos && is_language(name)) return language_tag(name);
  for (const std::string& code : {std::string("en"), std::string(), wanted.source, wanted.target}) {
    const std::string language = before_variety(code);
    const LanguageNames& names = names_around(language);
    if (const auto found = names.find(name); found != names.end()) return found->second;
  }
  return {};
}

std::string standard_tag(std::string_view text, const Languages& wanted) {
  text = trim(text);
  std::string tag = language_coded(text);
  if (tag.empty()) tag = language_called(folded(text), wanted);
  return tag.empty() ? language_tag(text) : tag;
}

bool is_variety_of(const std::string& word, const std::string& tag) {
  return !word.empty() && tag.find('-') != std::string::npos &&
         (tag.ends_with('-' + word) || word == display_name(uloc_getDisplayCountry, tag, "en") ||
          word == display_name(uloc_getDisplayScript, tag, "en"));
}

std::u32string alphabet_of(const std::string& tag) {
  if (!written_languages().contains(before_variety(tag))) return {};
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUResourceBundlePointer bundle(ures_open(nullptr, tag.c_str(), &status));
  int length = 0;
  const UChar* pattern = ures_getStringByKey(bundle.getAlias(), "ExemplarCharacters", &length, &status);
  if (!was_found(status)) return {};
  const icu::UnicodeSet letters(icu::UnicodeString(pattern, length), status);
  std::u32string alphabet;
  for (int range = 0; range < letters.getRangeCount(); ++range) {
    for (UChar32 letter = letters.getRangeStart(range); letter <= letters.getRangeEnd(range); ++letter)
      alphabet += static_cast<char32_t>(letter);
  }
  return alphabet;
}

}  // namespace heed
