#include "tokenizer/near_characters.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <array>

#include "text/unicode.hpp"
#include "tokenizer/vocabulary.hpp"

namespace heed {
namespace {

/// The characters of a row may stand for each other.
constexpr std::array<std::string_view, 3> look_alikes{"'’‘‚‹›ʼ", "\"”“„«»", "-‐‑–—―−"};

std::string compatible_form(std::string_view character) {
  std::string form;
  icu::StringByteSink<std::string> sink(&form);
  UErrorCode status = U_ZERO_ERROR;
  icu::Normalizer2::getNFKCInstance(status)->normalizeUTF8(
      0, {character.data(), static_cast<int32_t>(character.size())}, sink, nullptr, status);
  return form;
}

std::string known_form(std::string_view character, const Tokenizer& tokenizer) {
  const auto code = static_cast<UChar32>(first_character(character));
  if (u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0 && !is_joiner(code)) return {};
  for (const std::string_view row : look_alikes) {
    if (row.find(character) == std::string_view::npos) continue;
    for (size_t begin = 0, end = 0; begin < row.size(); begin = end) {
      next_character(row, end);
      if (tokenizer.can_spell(row.substr(begin, end - begin))) return std::string(row.substr(begin, end - begin));
    }
  }
  // "²" and "½" would become other numbers.
  const std::string form = compatible_form(character);
  const bool is_fit = u_charType(code) != U_OTHER_NUMBER && form.find(' ') == std::string::npos && form != character;
  return is_fit && tokenizer.can_spell(form) ? form : std::string(character);
}

}  // namespace

std::string with_known_characters(std::string_view text, const Tokenizer& tokenizer) {
  std::string known;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const char32_t code = next_character(text, end);
    const std::string_view character = text.substr(begin, end - begin);
    // A public model's vocabulary may have a soft hyphen from its web text, and the model still stumbles over it.
    const Vocabulary& vocabulary = tokenizer.vocabulary();
    const bool is_known =
        vocabulary.find(character) != vocabulary.unknown() && !(code == 0xAD && vocabulary.separate());
    const bool stays = (code < 0x80 && code != '\'' && code != '"') || is_known;
    stays ? known += character : known += known_form(character, tokenizer);
  }
  return known;
}

}  // namespace heed
