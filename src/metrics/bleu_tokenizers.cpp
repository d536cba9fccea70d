#include "metrics/bleu_tokenizers.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "metrics/characters.hpp"

namespace heed {
namespace {

using Text = std::u32string;
using View = std::u32string_view;

constexpr std::array<std::string_view, 5> tokenizer_names{"13a", "zh", "char", "intl", "none"};

bool within(char32_t c, char32_t first, char32_t last) { return first <= c && c <= last; }

Text replace_all(View text, View old_text, View new_text) {
  Text replaced;
  for (size_t at = text.find(old_text); at != View::npos; at = text.find(old_text)) {
    replaced.append(text.substr(0, at)).append(new_text);
    text.remove_prefix(at + old_text.size());
  }
  return replaced.append(text);
}

template <typename Test>
Text isolate(View text, Test stands_alone) {
  Text spaced;
  spaced.reserve(2 * text.size());
  for (const char32_t c : text) {
    if (stands_alone(c)) {
      spaced += {U' ', c, U' '};
    } else {
      spaced += c;
    }
  }
  return spaced;
}

enum class Side { first, second };

// Isolates one side of each matching pair of neighbours. As in a regular expression, pairs do not overlap.
template <typename Test>
Text isolate_in_pairs(View text, Side side, Test is_pair) {
  Text spaced;
  spaced.reserve(2 * text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (i + 1 == text.size() || !is_pair(text[i], text[i + 1])) {
      spaced += text[i];
      continue;
    }
    if (side == Side::first) spaced += U' ';
    spaced += {text[i], U' ', text[i + 1]};
    if (side == Side::second) spaced += U' ';
    ++i;
  }
  return spaced;
}

template <typename MarkTest, typename DigitTest>
Text isolate_outside_numbers(View text, MarkTest is_mark, DigitTest is_digit) {
  const Text half =
      isolate_in_pairs(text, Side::second, [&](char32_t a, char32_t b) { return is_mark(b) && !is_digit(a); });
  return isolate_in_pairs(half, Side::first, [&](char32_t a, char32_t b) { return is_mark(a) && !is_digit(b); });
}

Text separate_ascii_marks(View line) {
  const auto is_digit = [](char32_t c) { return within(c, U'0', U'9'); };
  const auto is_point = [](char32_t c) { return c == U'.' || c == U','; };
  Text text = isolate(
      line, [&](char32_t c) { return characters::is_ascii_mark(c) && !is_point(c) && c != U'\'' && c != U'-'; });
  text = isolate_outside_numbers(text, is_point, is_digit);
  return isolate_in_pairs(text, Side::second, [&](char32_t a, char32_t b) { return is_digit(a) && b == U'-'; });
}

Text separate_13a(View line) {
  constexpr std::array<std::pair<View, View>, 6> rewrites{
      {{U"<skipped>", U""}, {U"-\n", U""}, {U"&quot;", U"\""}, {U"&amp;", U"&"}, {U"&lt;", U"<"}, {U"&gt;", U">"}}};
  Text text = U" ";
  text.append(line).push_back(U' ');
  for (const auto& [old_text, new_text] : rewrites) text = replace_all(text, old_text, new_text);
  return separate_ascii_marks(text);
}

// sacreBLEU's `zh` means to isolate the ideographs from U+20000, but through a slip in an escape it covers U+2001 to
// U+2A6D in their place, and every published score depends on that.
bool stands_alone_in_chinese(char32_t c) {
  constexpr std::array<std::pair<char32_t, char32_t>, 13> ranges{{{0x2001, 0x2a6d},
                                                                  {0x2e80, 0x2fdf},
                                                                  {0x2ff0, 0x303f},
                                                                  {0x3100, 0x312f},
                                                                  {0x31a0, 0x31ef},
                                                                  {0x3200, 0x4db5},
                                                                  {0x4e00, 0x9fbb},
                                                                  {0xf900, 0xfa2d},
                                                                  {0xfa30, 0xfa6a},
                                                                  {0xfa70, 0xfad9},
                                                                  {0xfe10, 0xfe1f},
                                                                  {0xfe30, 0xfe4f},
                                                                  {0xff00, 0xffef}}};
  return std::any_of(ranges.begin(), ranges.end(), [c](auto range) { return within(c, range.first, range.second); });
}

// These are the Unicode blocks of the other scripts that put no spaces between words.
bool is_unspaced(char32_t c) {
  constexpr std::array<std::pair<char32_t, char32_t>, 14> ranges{{
      {0x0e00, 0x109f},    // Thai, Lao, Tibetan and Myanmar
      {0x1780, 0x17ff},    // Khmer
      {0x1950, 0x1aaf},    // Tai Le, New Tai Lue, Buginese and Tai Tham
      {0x1b00, 0x1b7f},    // Balinese
      {0x1bc0, 0x1bff},    // Batak
      {0x3100, 0x312f},    // Bopomofo
      {0xa000, 0xa4cf},    // Yi
      {0xa980, 0xa9ff},    // Javanese, and more of Myanmar
      {0xaa60, 0xaadf},    // More of Myanmar, and Tai Viet
      {0xff66, 0xff9f},    // Half-width katakana
      {0x11700, 0x1174f},  // Ahom
      {0x17000, 0x18d7f},  // Tangut and Khitan
      {0x1b000, 0x1b2ff},  // Old kana, and Nushu
      {0x20000, 0x323af},  // Rare ideographs
  }};
  return std::any_of(ranges.begin(), ranges.end(), [c](auto range) { return within(c, range.first, range.second); });
}

}  // namespace

std::string_view to_string(BleuTokenizer tokenizer) { return tokenizer_names.at(static_cast<size_t>(tokenizer)); }

BleuTokenizer parse_bleu_tokenizer(std::string_view name) {
  const auto* found = std::find(tokenizer_names.begin(), tokenizer_names.end(), name);
  if (found == tokenizer_names.end()) refuse("BLEU has no tokenizer \"{}\"; use 13a, zh, char, intl or none", name);
  return static_cast<BleuTokenizer>(found - tokenizer_names.begin());
}

BleuTokenizer suitable_bleu_tokenizer(const References& references) {
  size_t ideographs = 0;
  size_t kana = 0;
  size_t letters = 0;
  size_t unspaced = 0;
  size_t spaces = 0;
  size_t ethiopic_word_marks = 0;
  for (const std::vector<std::string>& reference : references) {
    for (const std::string& line : reference) {
      for (const char32_t c : characters::decode(line)) {
        ideographs += within(c, 0x3400, 0x4dbf) || within(c, 0x4e00, 0x9fff);
        kana += within(c, 0x3041, 0x30ff);
        letters += characters::is_letter(c);
        unspaced += is_unspaced(c);
        spaces += c == U' ';
        ethiopic_word_marks += c == U'\u1361';
      }
    }
  }
  // A third is enough, since technical text in these scripts is full of English terms.
  if (3 * unspaced > letters || ethiopic_word_marks > spaces) return BleuTokenizer::character;
  // An ideograph says about as much as three letters, so a quarter of the letters is half of the text.
  if (4 * (ideographs + kana) <= letters) return BleuTokenizer::v13a;
  return 10 * kana > ideographs ? BleuTokenizer::character : BleuTokenizer::zh;
}

std::u32string separate_tokens(std::u32string_view line, BleuTokenizer tokenizer) {
  line = characters::trim_end(line);
  switch (tokenizer) {
    case BleuTokenizer::v13a:
      return separate_13a(line);
    case BleuTokenizer::zh:
      return separate_ascii_marks(isolate(characters::trim_start(line), stands_alone_in_chinese));
    case BleuTokenizer::character:
      return isolate(line, [](char32_t) { return true; });
    case BleuTokenizer::intl:
      return isolate(isolate_outside_numbers(line, characters::is_punctuation, characters::is_number),
                     characters::is_symbol);
    case BleuTokenizer::none:
      break;
  }
  return Text(line);
}

}  // namespace heed
