#include "text/words.hpp"

#include <unicode/casemap.h>
#include <unicode/uchar.h>

#include "text/unicode.hpp"

namespace heed {
namespace {

bool is_accent(char32_t character) {
  return character >= 0x300 && (U_GET_GC_MASK(static_cast<UChar32>(character)) & U_GC_M_MASK) != 0;
}

/// Tells whether the word that has `last` so far goes on into `rest`.
bool word_goes_on(char32_t last, std::string_view rest) {
  size_t after = 0;
  const char32_t next = next_character(rest, after);
  if (is_digit(last))
    return is_digit(next) || ((next == '.' || next == ',') && is_digit(first_character(rest.substr(after))));
  if (is_accent(next) || next == 0x200C || next == 0x200D) return true;
  return is_letter(last) && is_letter(next) && !is_unspaced(last) && !is_unspaced(next);
}

using CaseMap = void(const char*, uint32_t, icu::StringPiece, icu::ByteSink&, icu::Edits*, UErrorCode&);

std::string mapped_case(std::string_view text, const std::string& language, CaseMap* map) {
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  map(language.c_str(), 0, {text.data(), static_cast<int32_t>(text.size())}, sink, nullptr, status);
  return result;
}

}  // namespace

std::vector<Stretch> spaced_words(std::string_view text) {
  std::vector<Stretch> words;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    if (is_spacing(next_character(text, end))) continue;
    if (words.empty() || words.back().end < begin) words.push_back({begin});
    words.back().end = end;
  }
  return words;
}

int word_at(std::span<const Stretch> words, size_t place) {
  return std::max(0, static_cast<int>(std::ranges::upper_bound(words, place, {}, &Stretch::begin) - words.begin()) - 1);
}

std::vector<Stretch> split_words(std::string_view text) {
  std::vector<Stretch> words;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const char32_t first = next_character(text, end);
    if (is_spacing(first)) continue;
    while (end < text.size() && word_goes_on(first, text.substr(end))) next_character(text, end);
    words.push_back({begin, end});
  }
  return words;
}

std::vector<std::pair<std::string, size_t>> digit_groups(std::string_view text) {
  std::vector<std::pair<std::string, size_t>> groups;
  // This is where a group of thousands would have to begin.
  size_t thousands_at = std::string_view::npos;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    if (!is_digit(next_character(text, end))) continue;
    std::string digits;
    char32_t next = 0;
    size_t after = end = begin;
    for (; after < text.size() && is_digit(next = next_character(text, after)); end = after) {
      digits += static_cast<char>('0' + u_charDigitValue(static_cast<UChar32>(next)));
    }
    if (begin != thousands_at || digits.size() != 3) groups.emplace_back("", begin);
    groups.back().first += digits;
    const bool separates = is_spacing(next) || std::u32string_view(U".,'’٬").find(next) != std::u32string_view::npos;
    thousands_at = separates && digits.size() <= 3 ? after : std::string_view::npos;
  }
  return groups;
}

std::string uppercase(std::string_view text, const std::string& language) {
  return mapped_case(text, language, icu::CaseMap::utf8ToUpper);
}

std::string lowercase(std::string_view text, const std::string& language) {
  return mapped_case(text, language, icu::CaseMap::utf8ToLower);
}

std::string capitalised(std::string_view text, const std::string& language) {
  size_t rest = 0;
  // Georgian has capitals, but never begins a word with one.
  if (text.empty() ||
      u_hasBinaryProperty(static_cast<UChar32>(next_character(text, rest)), UCHAR_CHANGES_WHEN_TITLECASED) == 0)
    return std::string(text);
  return uppercase(text.substr(0, rest), language).append(text.substr(rest));
}

char32_t folded(char32_t character) { return u_foldCase(static_cast<UChar32>(character), U_FOLD_CASE_DEFAULT); }

bool is_capital(char32_t character) { return u_isupper(static_cast<UChar32>(character)) != 0; }

bool is_small_letter(char32_t character) { return u_islower(static_cast<UChar32>(character)) != 0; }

bool is_in_capitals(std::string_view text) {
  bool has_capital = false;
  for (size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    if (is_small_letter(character) && character != U'ß') return false;
    has_capital |= is_capital(character);
  }
  return has_capital;
}

}  // namespace heed
