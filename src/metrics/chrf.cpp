#include "metrics/chrf.hpp"

#include "base/error.hpp"
#include "metrics/characters.hpp"
#include "metrics/ngrams.hpp"

namespace heed {
namespace {

constexpr int character_order = 6;
constexpr double beta_squared = 4;
// Each order has three counts: the hypothesis's n-grams, the reference's, and the matches.
constexpr size_t counts_per_order = 3;

// chrF++ splits one mark off each word: its last character if it can, else its first.
std::vector<std::u32string_view> words_and_marks(std::u32string_view text) {
  std::vector<std::u32string_view> parts;
  for (const std::u32string_view word : characters::split(text)) {
    size_t cut = 0;
    if (characters::is_ascii_mark(word.back())) {
      cut = word.size() - 1;
    } else if (characters::is_ascii_mark(word.front())) {
      cut = 1;
    }
    if (cut > 0) parts.push_back(word.substr(0, cut));
    parts.push_back(word.substr(cut));
  }
  return parts;
}

struct Units {
  std::u32string letters;
  std::u32string words;
};

Units units_of(std::string_view line, const ChrfOptions& options, WordSymbols& symbols) {
  Units units{.letters = characters::decode(line, options.lowercase)};
  if (options.word_order > 0) units.words = symbols.encode(words_and_marks(units.letters));
  std::erase_if(units.letters, characters::is_space);
  return units;
}

void append_counts(const Ngrams& ngrams, size_t length, std::u32string_view reference, Statistics& sentence) {
  size_t order = 0;
  for (const int matches : ngrams.matches(ngrams.count_in(reference))) {
    const double wanted = ngram_count(reference.size(), ++order);
    sentence.insert(sentence.end(),
                    {wanted > 0 ? ngram_count(length, order) : 0, wanted, static_cast<double>(matches)});
  }
}

}  // namespace

std::string Chrf::name() const { return "chrF2" + std::string(options_.word_order, '+'); }

std::string Chrf::settings() const {
  return fmt::format("case:{}|eff:yes|nc:{}|nw:{}|space:no", options_.lowercase ? "lc" : "mixed", character_order,
                     options_.word_order);
}

Statistics Chrf::measure(std::string_view hypothesis, std::span<const std::string_view> references) const {
  WordSymbols symbols;
  const Units own = units_of(hypothesis, options_, symbols);
  const Ngrams letter_ngrams(own.letters, character_order);
  const Ngrams word_ngrams(own.words, options_.word_order);

  Statistics best;
  for (const std::string_view line : references) {
    const Units reference = units_of(line, options_, symbols);
    Statistics sentence;
    append_counts(letter_ngrams, own.letters.size(), reference.letters, sentence);
    append_counts(word_ngrams, own.words.size(), reference.words, sentence);
    if (best.empty() || score(sentence) > score(best)) best = std::move(sentence);
  }
  return best;
}

double Chrf::score(const Statistics& total) const {
  expect(total.size() == counts_per_order * (character_order + options_.word_order), "these are not chrF's statistics");
  double precision = 0;
  double recall = 0;
  int orders = 0;
  for (size_t at = 0; at < total.size(); at += counts_per_order) {
    if (total[at] == 0 || total[at + 1] == 0) continue;
    precision += total[at + 2] / total[at];
    recall += total[at + 2] / total[at + 1];
    ++orders;
  }
  if (precision == 0) return 0;
  precision /= orders;
  recall /= orders;
  return 100 * ((1 + beta_squared) * precision * recall / (beta_squared * precision + recall));
}

}  // namespace heed
