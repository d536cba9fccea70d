#include "metrics/bleu.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "metrics/characters.hpp"
#include "metrics/ngrams.hpp"

namespace heed {
namespace {

// These index a sentence's statistics.
constexpr int hypothesis_length_at = 0;
constexpr int reference_length_at = 1;
constexpr int matches_at = 2;
constexpr int ngrams_at = matches_at + Bleu::max_order;
constexpr int bleu_statistics_size = ngrams_at + Bleu::max_order;

}  // namespace

std::string Bleu::settings() const {
  return fmt::format("case:{}|eff:{}|tok:{}|smooth:exp", options_.lowercase ? "lc" : "mixed",
                     options_.effective_order ? "yes" : "no", to_string(options_.tokenizer));
}

Statistics Bleu::measure(std::string_view hypothesis, std::span<const std::string_view> references) const {
  WordSymbols symbols;
  const auto tokenize = [&](std::string_view line) {
    const std::u32string spaced = separate_tokens(characters::decode(line, options_.lowercase), options_.tokenizer);
    return symbols.encode(characters::split(spaced));
  };
  const std::u32string words = tokenize(hypothesis);
  const Ngrams ngrams(words, max_order);

  Ngrams::Counts limits = ngrams.count_in({});
  std::vector<std::pair<std::ptrdiff_t, size_t>> gaps_and_lengths;
  for (const std::string_view line : references) {
    const std::u32string reference = tokenize(line);
    const Ngrams::Counts counts = ngrams.count_in(reference);
    for (size_t i = 0; i < counts.size(); ++i) limits[i] = std::max(limits[i], counts[i]);
    gaps_and_lengths.emplace_back(std::abs(std::ssize(reference) - std::ssize(words)), reference.size());
  }

  Statistics sentence(bleu_statistics_size);
  sentence[hypothesis_length_at] = static_cast<double>(words.size());
  sentence[reference_length_at] =
      static_cast<double>(std::min_element(gaps_and_lengths.begin(), gaps_and_lengths.end())->second);
  const std::vector<int> matches = ngrams.matches(limits);
  for (int n = 0; n < max_order; ++n) {
    sentence[matches_at + n] = matches[n];
    sentence[ngrams_at + n] = ngram_count(words.size(), n + 1);
  }
  return sentence;
}

Bleu::Details Bleu::details(const Statistics& total) const {
  expect(total.size() == bleu_statistics_size, "these are not BLEU's statistics");
  const double length = total[hypothesis_length_at];
  const double wanted = total[reference_length_at];
  Details result{.brevity_penalty = 1, .hypothesis_length = length, .reference_length = wanted};
  if (length < wanted) result.brevity_penalty = length > 0 ? std::exp(1 - wanted / length) : 0;
  if (total[matches_at] == 0) return result;

  double log_precisions = 0;
  double stand_in = 1;  // Each order with no match counts half as many matches as the last such order.
  int orders = 0;
  for (; orders < max_order && total[ngrams_at + orders] > 0; ++orders) {
    const double matches = total[matches_at + orders];
    if (matches == 0) stand_in /= 2;
    result.precisions[orders] = 100 * (matches > 0 ? matches : stand_in) / total[ngrams_at + orders];
    log_precisions += std::log(result.precisions[orders]);
  }
  if (orders == max_order || options_.effective_order) {
    // The cap removes a rounding error: exp(log(100)) is a little over 100.
    result.score = std::min(100.0, result.brevity_penalty * std::exp(log_precisions / orders));
  }
  return result;
}

}  // namespace heed
