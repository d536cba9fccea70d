#include "metrics/pitfalls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "metrics/bleu.hpp"
#include "metrics/characters.hpp"

namespace heed {
namespace {

using Lines = std::span<const std::string>;
using Word = std::u32string_view;

/// A sign is something that a tokenizer leaves in a word, given the word before it.
struct Sign {
  std::string_view name;
  /// Raw text has the sign in a smaller share of its lines than this.
  double share;
  bool (*is_in)(Word before, Word word);
};

bool holds_any(Word word, std::initializer_list<Word> marks) {
  return std::ranges::any_of(marks, [word](Word mark) { return word.find(mark) != Word::npos; });
}

bool is_one_of(Word word, std::initializer_list<Word> words) { return std::ranges::find(words, word) != words.end(); }

bool goes_on_after(Word word, Word mark) {
  return word.size() > mark.size() && word.starts_with(mark) && characters::is_letter(word[mark.size()]);
}

constexpr double hardly_ever = 0.05;
constexpr double now_and_then = 0.34;

constexpr std::array<Sign, 10> signs{{
    {"subword pieces marked with @@", hardly_ever,
     [](Word, Word word) { return word.size() > 2 && (word.ends_with(U"@@") || goes_on_after(word, U"@@")); }},
    {"subword pieces marked with ▁", hardly_ever, [](Word, Word word) { return holds_any(word, {U"▁"}); }},
    {"subword pieces marked with ##", hardly_ever,
     [](Word before, Word word) { return !before.empty() && goes_on_after(word, U"##"); }},
    // Maltese names begin with this letter too, but seldom two in a row.
    {"subword pieces marked with Ġ", now_and_then,
     [](Word before, Word word) {
       const bool is_no_name = word.size() > 1 && word[0] == U'Ġ' && word[1] != U'.' && !goes_on_after(word, U"Ġ");
       const bool is_second = std::ranges::count(before, U'Ġ') + std::ranges::count(word, U'Ġ') > 1;
       return is_no_name || (is_second && !word.ends_with(U'Ġ'));
     }},
    {"subword pieces marked with </w>", hardly_ever, [](Word, Word word) { return word.ends_with(U"</w>"); }},
    {"tokens joined by ￭", hardly_ever, [](Word, Word word) { return holds_any(word, {U"￭"}); }},
    {"Moses escapes, such as &apos; or @-@", hardly_ever,
     [](Word, Word word) {
       return holds_any(word, {U"&apos;", U"&quot;", U"&#91;", U"&#93;", U"&#124;", U"@-@"});
     }},
    {"Penn Treebank tokens, such as -LRB- or n't", hardly_ever,
     [](Word, Word word) {
       return is_one_of(word, {U"-LRB-", U"-RRB-", U"-lrb-", U"-rrb-", U"n't", U"'re", U"'ll", U"'ve"});
     }},
    // French puts a space before ? ! : and ; so those do not count, and nor does a spaced ellipsis.
    {"spaces before full stops and commas", now_and_then,
     [](Word before, Word word) {
       return is_one_of(word, {U".", U","}) && !before.empty() && !before.ends_with(U'.');
     }},
    {"spaces inside brackets, or after ¿ and ¡", now_and_then,
     [](Word, Word word) {
       return is_one_of(word, {U"(", U"¿", U"¡"});
     }},
}};

/// Gives, for each sign, the share of the written lines that have it.
std::array<double, signs.size()> shares_with_signs(Lines lines) {
  std::array<double, signs.size()> shares{};
  double written = 0;
  for (const std::string& line : lines) {
    const std::u32string text = characters::decode(line);
    const std::vector<Word> words = characters::split(text);
    written += words.empty() ? 0 : 1;
    for (size_t sign = 0; sign < signs.size(); ++sign) {
      const auto found = std::ranges::find_if(words, [&, before = Word()](Word word) mutable {
        return signs[sign].is_in(std::exchange(before, word), word);
      });
      shares[sign] += found == words.end() ? 0 : 1;
    }
  }
  for (double& share : shares) share /= std::max(written, 1.0);
  return shares;
}

/// Holds a line without its spaces, in lower case, and where they were.
struct Spacing {
  std::u32string text;
  std::vector<size_t> gaps;

  explicit Spacing(std::string_view line) {
    const std::u32string spaced = characters::decode(line, /*lowercase=*/true);
    for (const Word word : characters::split(spaced)) {
      if (!text.empty()) gaps.push_back(text.size());
      text += word;
    }
  }

  /// Returns the two characters on each side of a place, or nothing where spacing is a matter of taste: beside
  /// punctuation and numbers, or between Latin letters and another script.
  Word around(size_t place) const {
    if (place < 2 || place + 2 > text.size()) return {};
    const Word context = Word(text).substr(place - 2, 4);
    const auto is_optional = [](char32_t c) { return characters::is_punctuation(c) || characters::is_number(c); };
    const auto is_latin = [](char32_t c) { return c < U'\u0250'; };
    if (is_optional(context[1]) || is_optional(context[2]) || is_latin(context[1]) != is_latin(context[2])) return {};
    return context;
  }
};

size_t count_spaces(Lines lines) {
  size_t spaces = 0;
  for (const std::string& line : lines) spaces += std::ranges::count(line, ' ');
  return spaces;
}

/// Finds tokenizers that leave no mark, such as word splitters for Chinese and Thai, by the spaces that they put
/// between letters which stand together in the reference.
bool splits_words_of(Lines hypotheses, Lines references) {
  // Two tokenizers may differ without either side being raw.
  if (10 * count_spaces(hypotheses) <= 13 * count_spaces(references)) return false;
  size_t splits = 0;
  size_t length = 0;
  for (size_t line = 0; line < hypotheses.size(); ++line) {
    const Spacing hypothesis(hypotheses[line]);
    const Spacing reference(references[line]);
    std::unordered_set<Word> joined;
    for (size_t place = 0; place < reference.text.size(); ++place) joined.insert(reference.around(place));
    for (const size_t gap : reference.gaps) joined.erase(reference.around(gap));
    joined.erase(Word());
    for (const size_t gap : hypothesis.gaps) splits += joined.count(hypothesis.around(gap));
    length += hypothesis.text.size();
  }
  // Translators differ on a compound now and then.
  return splits >= 4 && 30 * splits > length;
}

std::optional<std::string> tokenised_pitfall(Lines hypotheses, const References& references) {
  const auto warning = [](std::string_view side, std::string_view sign, std::string_view other) {
    return fmt::format(
        "the {} look tokenised: they have {}, unlike the {}. The scores are sacreBLEU's for the text as it is, and "
        "may be far too low; detokenise the {} first",
        side, sign, other, side);
  };
  const auto own = shares_with_signs(hypotheses);
  std::vector<std::array<double, signs.size()>> theirs;
  for (const Lines reference : references) theirs.push_back(shares_with_signs(reference));
  for (size_t sign = 0; sign < signs.size(); ++sign) {
    const auto stands_out = [&](double share, double other) { return share >= signs[sign].share && share > 4 * other; };
    if (std::ranges::all_of(theirs, [&](const auto& other) { return stands_out(own[sign], other[sign]); })) {
      return warning("translations", signs[sign].name, "references");
    }
    if (std::ranges::all_of(theirs, [&](const auto& other) { return stands_out(other[sign], own[sign]); })) {
      return warning("references", signs[sign].name, "translations");
    }
  }
  if (std::ranges::all_of(references, [&](Lines reference) { return splits_words_of(hypotheses, reference); })) {
    return warning("translations", "spaces between letters that belong together", "references");
  }
  return std::nullopt;
}

/// The combining accents U+0300 to U+033F all begin with the byte CC.
bool has_loose_accents(Lines lines) {
  return std::ranges::any_of(lines, [](const std::string& line) { return line.find('\xCC') != std::string::npos; });
}

}  // namespace

std::optional<std::string> short_lines_pitfall(Lines lines, std::string_view name, BleuTokenizer tokenizer) {
  size_t written = 0;
  size_t long_enough = 0;
  for (const std::string& line : lines) {
    const std::u32string spaced = separate_tokens(characters::decode(line), tokenizer);
    const size_t tokens = characters::split(spaced).size();
    written += tokens > 0;
    long_enough += tokens >= Bleu::max_order;
    if (4 * long_enough >= lines.size()) return std::nullopt;
  }
  if (4 * long_enough >= written) return std::nullopt;
  const std::string few =
      long_enough == 0 ? "no line has" : fmt::format("only {} of {} lines have", long_enough, written);
  return fmt::format("in the {}, {} four tokens, so BLEU, which counts 4-grams, says little; chrF is the one to read",
                     name, few);
}

std::vector<std::string> scoring_pitfalls(Lines hypotheses, const References& references, BleuTokenizer tokenizer) {
  std::vector<std::string> pitfalls;
  if (auto pitfall = tokenised_pitfall(hypotheses, references)) pitfalls.push_back(std::move(*pitfall));
  auto short_lines = short_lines_pitfall(references[0], "references", tokenizer);
  if (!short_lines) short_lines = short_lines_pitfall(hypotheses, "translations", tokenizer);
  if (short_lines) pitfalls.push_back(std::move(*short_lines));
  if (has_loose_accents(hypotheses) != std::ranges::any_of(references, has_loose_accents)) {
    pitfalls.emplace_back(
        "only one of the translations and the references has accents as separate characters (NFD). As in sacreBLEU, "
        "such words match no composed ones; convert both to NFC to avoid that");
  }
  return pitfalls;
}

}  // namespace heed
