#include "metrics/metric.hpp"

#include "base/error.hpp"

namespace heed {

void add_to(Statistics& total, const Statistics& part) {
  if (total.empty()) total.resize(part.size());
  expect(total.size() == part.size(), "statistics of different metrics cannot be added");
  for (size_t i = 0; i < part.size(); ++i) total[i] += part[i];
}

Statistics sum(std::span<const Statistics> sentences) {
  Statistics total;
  for (const Statistics& sentence : sentences) add_to(total, sentence);
  return total;
}

std::string Metric::signature(size_t reference_count) const {
  return fmt::format("nrefs:{}|{}|version:heed-{}", reference_count, settings(), HEED_VERSION);
}

std::vector<Statistics> Metric::statistics(std::span<const std::string> hypotheses,
                                           const References& references) const {
  if (references.empty()) refuse("there is no reference to score against; give at least one");
  for (size_t r = 0; r < references.size(); ++r) {
    if (references[r].size() == hypotheses.size()) continue;
    refuse("there are {} translations and reference {} has {} lines; they must match line by line", hypotheses.size(),
           r + 1, references[r].size());
  }
  if (hypotheses.empty()) refuse("there is nothing to score: the translations and the references have no lines");

  std::vector<Statistics> sentences;
  sentences.reserve(hypotheses.size());
  std::vector<std::string_view> alternatives(references.size());
  for (size_t i = 0; i < hypotheses.size(); ++i) {
    for (size_t r = 0; r < references.size(); ++r) alternatives[r] = references[r][i];
    sentences.push_back(measure(hypotheses[i], alternatives));
  }
  return sentences;
}

}  // namespace heed
