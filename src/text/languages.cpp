#include "text/languages.hpp"

#include <unicode/locid.h>

#include <algorithm>
#include <array>
#include <map>

#include "text/unicode.hpp"
#include "text/words.hpp"

namespace heed {
namespace {

// Each entry has the two-letter code and then other spellings, each followed by a space.
constexpr std::array<std::string_view, 58> language_spellings{"af afr afrikaans ",
                                                              "am amh amharic ",
                                                              "ar ara arabic ",
                                                              "bg bul bulgarian ",
                                                              "bn ben bengali ",
                                                              "ca cat catalan ",
                                                              "cs ces cze czech ",
                                                              "cy cym welsh ",
                                                              "da dan danish ",
                                                              "de deu ger german deutsch ",
                                                              "el ell greek ",
                                                              "en eng english englisch anglais 英文 英语 ",
                                                              "eo epo esperanto ",
                                                              "es spa spanish español ",
                                                              "et est estonian ",
                                                              "eu eus basque ",
                                                              "fa fas pes persian ",
                                                              "fi fin finnish ",
                                                              "fr fra fre french français ",
                                                              "ga gle irish ",
                                                              "gl glg galician ",
                                                              "ha hau hausa ",
                                                              "he heb hebrew ",
                                                              "hi hin hindi ",
                                                              "hr hrv croatian ",
                                                              "hu hun hungarian ",
                                                              "id ind indonesian ",
                                                              "is isl icelandic ",
                                                              "it ita italian italiano ",
                                                              "ja jpn japanese 日本語 ",
                                                              "kk kaz kazakh ",
                                                              "ko kor korean 한국어 ",
                                                              "la lat latin ",
                                                              "lt lit lithuanian ",
                                                              "lv lav latvian ",
                                                              "ms msa malay ",
                                                              "mt mlt maltese ",
                                                              "ne nep nepali ",
                                                              "nl nld dutch nederlands ",
                                                              "no nor norwegian ",
                                                              "pl pol polish polski ",
                                                              "pt por portuguese português ",
                                                              "ro ron romanian ",
                                                              "ru rus russian русский ",
                                                              "sk slk slovak ",
                                                              "sl slv slovenian ",
                                                              "sr srp serbian ",
                                                              "sv swe swedish ",
                                                              "sw swa swahili ",
                                                              "ta tam tamil ",
                                                              "te tel telugu ",
                                                              "th tha thai ",
                                                              "tr tur turkish ",
                                                              "uk ukr ukrainian ",
                                                              "ur urd urdu ",
                                                              "vi vie vietnamese ",
                                                              "yo yor yoruba ",
                                                              "zh zho chi cmn chinese 中文 汉语 "};

std::string_view two_letter_code(const std::string& name) {
  for (const std::string_view spellings : language_spellings) {
    if (spellings.starts_with(name + ' ') || spellings.find(' ' + name + ' ') != std::string_view::npos) {
      return spellings.substr(0, 2);
    }
  }
  return {};
}

}  // namespace

std::string language_tag(std::string_view name) {
  std::string tag = ascii_lowercase(trim(name));
  std::ranges::replace(tag, '_', '-');
  const std::string primary = tag.substr(0, tag.find('-'));
  if (const std::string_view code = two_letter_code(primary); !code.empty()) tag.replace(0, primary.size(), code);
  return tag;
}

std::string iso_code(std::string_view name) {
  // CLDR keeps these apart from the languages that they usually stand for.
  static const std::map<std::string, std::string> usual{{"fuv", "ff"}, {"no", "nb"}, {"pbt", "ps"}, {"quy", "qu"}};
  constexpr size_t longest_tag = 40;
  std::string tag = language_tag(name);
  if (tag.empty() || tag.size() > longest_tag) return tag;
  UErrorCode status = U_ZERO_ERROR;
  icu::Locale full = icu::Locale::createCanonical(tag.c_str());
  icu::Locale bare(full.getLanguage());
  std::string code = full.getLanguage();
  full.addLikelySubtags(status);
  bare.addLikelySubtags(status);
  if (status > U_ZERO_ERROR || code.empty()) return tag;
  if (usual.contains(code)) code = usual.at(code);
  const std::string_view script = full.getScript();
  return script == bare.getScript() ? code : code + "-" + ascii_lowercase(script);
}

std::string bcp47_tag(std::string_view name) {
  std::string tag = language_tag(name);
  for (size_t dash = tag.find('-'); dash != std::string::npos; dash = tag.find('-', dash + 1)) {
    const size_t size = std::min(tag.find('-', dash + 1), tag.size()) - dash - 1;
    // A region has two capitals, and a script starts with one. What follows a lone letter is neither.
    if (dash == 1 || size == 1) break;
    const size_t capitals = size == 2 ? 2 : size == 4 ? 1 : 0;
    tag.replace(dash + 1, capitals, uppercase(tag.substr(dash + 1, capitals)));
  }
  return tag;
}

bool is_same_language(std::string_view first, std::string_view second) {
  return language_match(first, second) > 0 || (!first.empty() && iso_code(first) == iso_code(second));
}

bool is_written_right_to_left(std::string_view name) {
  return !name.empty() && icu::Locale(iso_code(name).c_str()).isRightToLeft() != 0;
}

bool is_language(std::string_view name) {
  const std::string tag = language_tag(name);
  return tag.find(' ') == std::string::npos && !two_letter_code(tag.substr(0, tag.find('-'))).empty();
}

std::string language_name(std::string_view name) {
  if (!is_language(name)) {
    const icu::Locale locale(language_tag(name).c_str());
    icu::UnicodeString words;
    std::string english;
    locale.getDisplayLanguage(icu::Locale::getEnglish(), words).toUTF8String(english);
    return english.empty() || english == locale.getLanguage() ? std::string(name) : english;
  }
  const std::string code = language_tag(name).substr(0, 2);
  std::string_view rest = *std::ranges::find_if(language_spellings, [&](auto all) { return all.starts_with(code); });
  // The English name is the first spelling that is longer than a code.
  while (rest.find(' ') <= 3) rest.remove_prefix(rest.find(' ') + 1);
  std::string english(rest.substr(0, rest.find(' ')));
  english[0] = static_cast<char>(english[0] - 'a' + 'A');
  return english;
}

int language_match(std::string_view first, std::string_view second) {
  const std::string one = language_tag(first);
  const std::string other = language_tag(second);
  if (one.empty() || other.empty()) return 0;
  if (one == other) return 2;
  return one.starts_with(other + '-') || other.starts_with(one + '-') ? 1 : 0;
}

}  // namespace heed
