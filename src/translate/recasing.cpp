#include "translate/recasing.hpp"

#include <algorithm>

#include "text/unicode.hpp"

namespace heed {
namespace {

size_t length_of(std::string_view word) {
  return std::ranges::count_if(word, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; });
}

class Recaser {
 public:
  Recaser(std::string_view text, std::span<const Stretch> words, const Route& route)
      : text_(text),
        words_(words),
        tokenizer_(route.tokenizers.source().framed({})),
        language_(route.languages.source) {}

  std::vector<CaseChange> all_small() const {
    std::vector<CaseChange> changes;
    for (const Stretch& word : words_) {
      const std::string_view written = word.of(text_);
      changes.push_back({word, lowercase(written, language_), is_in_capitals(written) && length_of(written) > 1});
    }
    return changes;
  }

  std::vector<CaseChange> without_capitals() const {
    std::vector<CaseChange> changes;
    for (size_t first = 0, end = 0; first < words_.size(); first = ++end) {
      while (end < words_.size() && is_in_capitals(words_[end].of(text_))) ++end;
      if (end > first) add_run(first, end, changes);
    }
    return changes;
  }

  std::vector<CaseChange> without_titles() const {
    // A title leaves only short words small, such as "of" and "with".
    constexpr size_t longest_minor_word = 4;
    std::vector<CaseChange> changes;
    size_t capitalised_words = 0;
    for (const Stretch& word : words_.subspan(1)) {
      const std::string_view written = word.of(text_);
      if (!is_capital(first_character(written))) {
        if (length_of(written) > longest_minor_word) return {};
        continue;
      }
      ++capitalised_words;
      const std::string small = lowercase(written, language_);
      if (capitalised(small, language_) == written && usual_form(small) == small) changes.push_back({word, small});
    }
    // A row of names looks the same, but few of its words are commoner in small letters.
    const bool is_title = 2 * capitalised_words >= words_.size() - 1 && 2 * changes.size() > capitalised_words;
    return is_title ? changes : std::vector<CaseChange>();
  }

 private:
  struct Cost {
    size_t pieces;
    int first_id;
    auto operator<=>(const Cost&) const = default;
  };

  Cost cost_of(std::string_view word) const {
    constexpr size_t pieces_for_an_unknown_one = 100;
    const std::vector<int> ids = tokenizer_.encode(word);
    return {ids.size() - 1 + pieces_for_an_unknown_one * std::ranges::count(ids, tokenizer_.unknown()), ids[0]};
  }

  std::string usual_form(const std::string& small) const {
    if (small == "i" && (language_.empty() || language_.starts_with("en"))) return "I";
    const std::string title = capitalised(small, language_);
    Cost title_cost = cost_of(title);
    // Any word may begin a sentence, or be a noun in the target's language.
    title_cost.first_id *= language_.starts_with("de") ? 1 : 3;
    return length_of(small) > 1 && title_cost < cost_of(small) ? title : small;
  }

  void add_run(size_t first, size_t end, std::vector<CaseChange>& changes) const {
    const std::span run = words_.subspan(first, end - first);
    const auto long_words = std::ranges::count_if(run, [&](Stretch word) { return length_of(word.of(text_)) > 1; });
    const bool is_whole = run.size() == words_.size();
    // A word in capitals that stands alone is an acronym, unless it is far commoner in small letters.
    const bool is_alone = long_words < 2 && !(is_whole && run.size() > 1);
    std::vector<CaseChange> found;
    bool changes_any = false;
    for (const Stretch& word : run) {
      const std::string written(word.of(text_));
      const std::string usual = usual_form(lowercase(written, language_));
      const Cost now = cost_of(written);
      const Cost then = cost_of(usual);
      const bool is_letter_alone = length_of(written) == 1;
      const bool is_better = is_alone ? length_of(written) > 2 && 2 * then.pieces <= now.pieces : then < now;
      if (is_alone && !is_whole && !is_better) continue;
      changes_any |= is_better && !is_letter_alone;
      const bool changes_word = is_better || (is_letter_alone && !is_alone);
      found.push_back({word,
                       !changes_word            ? written
                       : &word == words_.data() ? capitalised(usual, language_)
                                                : usual,
                       true});
    }
    if (changes_any) changes.insert(changes.end(), found.begin(), found.end());
  }

  std::string_view text_;
  std::span<const Stretch> words_;
  Tokenizer tokenizer_;
  std::string language_;
};

}  // namespace

bool may_have_unusual_case(std::string_view text) {
  int capitals = 0;
  int spaces = 0;
  bool after_capital = false;
  for (size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    const bool is_one = character < 0x80 ? character >= 'A' && character <= 'Z' : is_capital(character);
    if (is_one && after_capital) return true;
    after_capital = is_one;
    capitals += is_one ? 1 : 0;
    spaces += character == ' ' ? 1 : 0;
  }
  return capitals > 1 && 2 * (capitals - 1) >= spaces;
}

std::vector<CaseChange> ordinary_case(std::string_view text, std::span<const Stretch> words, const Route& route) {
  if (words.empty()) return {};
  const Recaser recaser(text, words, route);
  if (!route.has_capitals) return recaser.all_small();
  const std::vector<CaseChange> changes = recaser.without_capitals();
  return changes.empty() ? recaser.without_titles() : changes;
}

}  // namespace heed
