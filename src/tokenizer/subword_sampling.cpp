#include "tokenizer/subword_sampling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "text/unicode.hpp"

namespace heed {
namespace {

constexpr double impossible = -std::numeric_limits<double>::infinity();

std::vector<size_t> character_bounds(std::string_view word) {
  std::vector<size_t> bounds{0};
  for (size_t position = 0; position < word.size(); bounds.push_back(position)) next_character(word, position);
  return bounds;
}

double score_between(const Segmenter& segmenter, std::string_view word, size_t begin, size_t end) {
  const std::optional<float> score = segmenter.score(word.substr(begin, end - begin));
  return score ? *score : impossible;
}

std::vector<size_t> merge_with_dropout(const Segmenter& segmenter, std::string_view word, float chance,
                                       Random& random) {
  std::vector<size_t> bounds = character_bounds(word);
  // Each bound has the score of the merge that would remove it.
  std::vector<double> scores(bounds.size(), impossible);
  const auto rescore = [&](size_t at) {
    if (at > 0 && at + 1 < bounds.size()) scores[at] = score_between(segmenter, word, bounds[at - 1], bounds[at + 1]);
  };
  for (size_t at = 0; at < bounds.size(); ++at) rescore(at);

  for (auto best = std::ranges::max_element(scores); *best > impossible; best = std::ranges::max_element(scores)) {
    if (random.uniform() < chance) {
      *best = impossible;
      continue;
    }
    const auto at = best - scores.begin();
    scores.erase(best);
    bounds.erase(bounds.begin() + at);
    rescore(at - 1);
    rescore(at);
  }
  return bounds;
}

// Sums the paths to each bound from the left, choosing its last piece on the way in proportion to those sums.
std::vector<size_t> draw_from_lattice(const Segmenter& segmenter, std::string_view word, float exponent,
                                      Random& random) {
  constexpr size_t longest_piece = 32;
  const std::vector<size_t> bounds = character_bounds(word);
  std::vector<double> log_sums(bounds.size(), impossible);
  std::vector<size_t> chosen(bounds.size(), 0);
  log_sums[0] = 0;
  for (size_t end = 1; end < bounds.size(); ++end) {
    for (size_t begin = end - std::min(end, longest_piece); begin < end; ++begin) {
      const double path = log_sums[begin] + exponent * score_between(segmenter, word, bounds[begin], bounds[end]);
      if (!(path > impossible)) continue;
      log_sums[end] = std::max(path, log_sums[end]) + std::log1p(std::exp(-std::abs(path - log_sums[end])));
      if (random.uniform() < std::exp(path - log_sums[end])) chosen[end] = begin;
    }
  }
  std::vector<size_t> drawn{word.size()};
  for (size_t end = bounds.size() - 1; end > 0; end = chosen[end]) drawn.push_back(bounds[chosen[end]]);
  std::ranges::reverse(drawn);
  return drawn;
}

}  // namespace

std::vector<std::string_view> sample_split(const Segmenter& segmenter, std::string_view word, float strength,
                                           Random& random) {
  const std::vector<size_t> bounds = segmenter.method() == Segmenter::Method::unigram
                                         ? draw_from_lattice(segmenter, word, strength, random)
                                         : merge_with_dropout(segmenter, word, strength, random);
  std::vector<std::string_view> pieces;
  for (size_t at = 1; at < bounds.size(); ++at)
    pieces.push_back(word.substr(bounds[at - 1], bounds[at] - bounds[at - 1]));
  return pieces;
}

}  // namespace heed
