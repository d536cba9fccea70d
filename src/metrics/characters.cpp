#include "metrics/characters.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace heed::characters {
namespace {

bool in_categories(char32_t c, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(c));
  return first <= category && category <= last;
}

char32_t simple_lower(char32_t c) { return utf8proc_tolower(static_cast<utf8proc_int32_t>(c)); }

// These are Unicode's properties Cased and Case_Ignorable, which utf8proc does not offer.
bool is_cased(char32_t c) {
  const auto upper = static_cast<char32_t>(utf8proc_toupper(static_cast<utf8proc_int32_t>(c)));
  return in_categories(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LT) || simple_lower(c) != upper || c == U'ª' ||
         c == U'º';
}

bool is_case_ignorable(char32_t c) {
  constexpr std::u32string_view within_words =
      U"'.:\u00b7\u0387\u055f\u05f4\u2018\u2019\u2024\u2027\ufe13\ufe52\ufe55\uff07\uff0e\uff1a";
  switch (utf8proc_category(static_cast<utf8proc_int32_t>(c))) {
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_SK:
      return true;
    default:
      return within_words.find(c) != std::u32string_view::npos;
  }
}

template <typename Iterator>
bool cased_letter_comes_first(const Iterator& begin, const Iterator& end) {
  const Iterator first = std::find_if_not(begin, end, is_case_ignorable);
  return first != end && is_cased(*first);
}

bool ends_word(std::u32string_view text, size_t index) {
  const std::u32string_view before = text.substr(0, index);
  const std::u32string_view after = text.substr(index + 1);
  return cased_letter_comes_first(before.rbegin(), before.rend()) &&
         !cased_letter_comes_first(after.begin(), after.end());
}

std::u32string lower(std::u32string_view text) {
  std::u32string lowered;
  lowered.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == U'İ') {
      lowered += U"i\u0307";
    } else {
      lowered += text[i] == U'Σ' && ends_word(text, i) ? U'ς' : simple_lower(text[i]);
    }
  }
  return lowered;
}

}  // namespace

std::u32string decode(std::string_view text, bool lowercase) {
  constexpr char32_t low_surrogates = 0xdc00;
  std::u32string decoded;
  decoded.reserve(text.size());
  while (!text.empty()) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    utf8proc_int32_t c = bytes[0];
    const utf8proc_ssize_t length = c < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text), &c);
    decoded += length > 0 ? static_cast<char32_t>(c) : static_cast<char32_t>(low_surrogates + bytes[0]);
    text.remove_prefix(length > 0 ? length : 1);
  }
  return lowercase ? lower(decoded) : decoded;
}

bool is_space(char32_t c) {
  if (c < 0x80) return (c >= U'\t' && c <= U'\r') || (c >= 0x1c && c <= U' ');
  return c == 0x85 || in_categories(c, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

bool is_letter(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO); }
bool is_number(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO); }
bool is_punctuation(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PO); }
bool is_symbol(char32_t c) { return in_categories(c, UTF8PROC_CATEGORY_SM, UTF8PROC_CATEGORY_SO); }

bool is_ascii_mark(char32_t c) {
  return (c >= U'!' && c <= U'/') || (c >= U':' && c <= U'@') || (c >= U'[' && c <= U'`') || (c >= U'{' && c <= U'~');
}

std::u32string_view trim_start(std::u32string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

std::u32string_view trim_end(std::u32string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::u32string_view> split(std::u32string_view text) {
  std::vector<std::u32string_view> words;
  for (text = trim_start(text); !text.empty(); text = trim_start(text)) {
    words.emplace_back(text.begin(), std::find_if(text.begin(), text.end(), is_space));
    text.remove_prefix(words.back().size());
  }
  return words;
}

}  // namespace heed::characters
