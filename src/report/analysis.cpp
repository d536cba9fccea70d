#include "report/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "metrics/bleu.hpp"
#include "metrics/chrf.hpp"
#include "metrics/ter.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// Makes up to five groups of about equal size. Sentences of one length stay together.
std::vector<LengthGroup> group_by_length(const std::vector<std::string>& texts) {
  std::vector<std::pair<int, size_t>> lengths;
  for (size_t index = 0; index < texts.size(); ++index) lengths.emplace_back(length_in_words(texts[index]), index);
  std::ranges::sort(lengths);
  const size_t wanted = std::clamp<size_t>(texts.size() / 10, 1, 5);
  std::vector<LengthGroup> groups;
  for (size_t rank = 0; rank < lengths.size(); ++rank) {
    const auto [length, index] = lengths[rank];
    const bool full =
        groups.empty() || (rank * wanted >= groups.size() * texts.size() && length > groups.back().longest);
    if (full) groups.push_back({length, length, {}});
    groups.back().longest = length;
    groups.back().sentences.push_back(index);
  }
  return groups;
}

/// The indices are [system][run][sentence].
using AllStatistics = std::vector<std::vector<std::vector<Statistics>>>;

AllStatistics judge_by(const Metric& metric, MetricResult SystemResult::*field, const Comparison& comparison,
                       Analysis& analysis) {
  AllStatistics all(comparison.systems.size());
  std::vector<Resampled> baseline;
  std::vector<MetricResult*> tested;
  std::vector<double> p_values;
  for (size_t index = 0; index < all.size(); ++index) {
    if (!analysis.results[index]) continue;
    MetricResult& result = (*analysis.results[index]).*field;
    std::vector<Resampled> runs;
    for (const SystemRun& run : comparison.systems[index].runs) {
      all[index].push_back(metric.statistics(run.translations, comparison.references));
      runs.push_back(resample(metric, all[index].back()));
      result.scores.push_back(runs.back().score);
    }
    result.estimate = estimate_score(runs);
    if (index == 0) baseline = runs;
    if (index == 0 || baseline.empty()) continue;
    result.difference = test_difference(runs, baseline);
    tested.push_back(&result);
    p_values.push_back(result.difference->p_value);
  }
  const std::vector<double> corrected = holm_corrected(p_values);
  for (size_t test = 0; test < tested.size(); ++test) tested[test]->holm_p_value = corrected[test];
  return all;
}

double group_score(const Metric& metric, const std::vector<std::vector<Statistics>>& runs, const LengthGroup& group) {
  double total = 0;
  for (const std::vector<Statistics>& sentences : runs) {
    Statistics counts;
    for (const size_t sentence : group.sentences) add_to(counts, sentences[sentence]);
    total += metric.score(counts);
  }
  return total / static_cast<double>(runs.size());
}

template <typename Figure>
std::optional<double> mean_over(const std::vector<SystemRun>& runs, const Figure& figure_of) {
  double total = 0;
  for (const SystemRun& run : runs) {
    const std::optional<double> figure = std::invoke(figure_of, run);
    if (!figure) return {};
    total += *figure;
  }
  return total / static_cast<double>(runs.size());
}

SystemResult model_figures(const std::vector<SystemRun>& runs) {
  SystemResult result;
  result.perplexity = mean_over(runs, [](const SystemRun& run) { return run.loss ? std::exp(*run.loss) : run.loss; });
  result.entropy = mean_over(runs, &SystemRun::entropy);
  result.decoding_speed = mean_over(runs, &SystemRun::decoding_speed);
  const auto at_end = [&](double LoggedPoint::*field) {
    return mean_over(runs, [&](const SystemRun& run) {
      return run.curves.train.empty() ? std::nullopt : std::optional(run.curves.train.back().*field);
    });
  };
  if (const std::optional<double> seconds = at_end(&LoggedPoint::seconds); seconds > 0) {
    result.training_minutes = *seconds / 60;
    result.training_speed = *at_end(&LoggedPoint::tokens) / *seconds;
  }
  for (size_t run = 0; run < runs.size(); ++run) {
    if (had_not_converged(runs[run].curves)) result.unconverged.push_back(run);
  }
  return result;
}

std::vector<size_t> most_contested(const Analysis& analysis, size_t sentences) {
  std::vector<std::pair<double, size_t>> ranges;
  for (size_t sentence = 0; sentence < sentences; ++sentence) {
    double least = 100;
    double most = 0;
    for (const std::optional<SystemResult>& result : analysis.results) {
      if (!result) continue;
      least = std::min(least, result->sentence_scores[sentence]);
      most = std::max(most, result->sentence_scores[sentence]);
    }
    if (most > least) ranges.emplace_back(least - most, sentence);
  }
  std::ranges::sort(ranges);
  std::vector<size_t> chosen;
  for (size_t rank = 0; rank < std::min<size_t>(ranges.size(), 6); ++rank) chosen.push_back(ranges[rank].second);
  return chosen;
}

}  // namespace

int length_in_words(std::string_view text) {
  int words = 0;
  bool inside_word = false;
  for (size_t position = 0; position < text.size();) {
    const char32_t character = next_character(text, position);
    const bool is_letter = !is_spacing(character) && !is_cjk(character);
    if (is_letter ? !inside_word : !is_spacing(character)) ++words;
    inside_word = is_letter;
  }
  return words;
}

bool had_not_converged(const LearningCurves& curves) {
  if (curves.valid.empty()) return false;
  // A shorter stretch would mislead: as the learning rate falls to zero, every curve flattens.
  const LoggedPoint& last = curves.valid.back();
  const auto earlier = std::find_if(curves.valid.rbegin(), curves.valid.rend(),
                                    [&](const LoggedPoint& point) { return point.step <= 0.51 * last.step; });
  return earlier == curves.valid.rend() || last.loss < (1 - still_improving) * earlier->loss;
}

Analysis analyse(const Comparison& comparison) {
  const Bleu bleu({.tokenizer = comparison.tokenizer});
  const Chrf chrf;
  const Ter ter;
  const References& references = comparison.references;
  Analysis analysis{.length_groups = group_by_length(comparison.sources.empty() ? references[0] : comparison.sources),
                    .bleu_signature = bleu.signature(references.size()),
                    .chrf_signature = chrf.signature(references.size()),
                    .ter_signature = ter.signature(references.size())};
  for (const ComparedSystem& system : comparison.systems) {
    analysis.results.push_back(system.runs.empty() ? std::nullopt : std::optional(model_figures(system.runs)));
  }

  const AllStatistics bleu_counts = judge_by(bleu, &SystemResult::bleu, comparison, analysis);
  const AllStatistics chrf_counts = judge_by(chrf, &SystemResult::chrf, comparison, analysis);
  judge_by(ter, &SystemResult::ter, comparison, analysis);
  for (size_t index = 0; index < analysis.results.size(); ++index) {
    std::optional<SystemResult>& result = analysis.results[index];
    if (!result) continue;
    for (const LengthGroup& group : analysis.length_groups) {
      result->bleu_by_length.push_back(group_score(bleu, bleu_counts[index], group));
    }
    for (const Statistics& sentence : chrf_counts[index][0]) result->sentence_scores.push_back(chrf.score(sentence));
  }
  analysis.contested = most_contested(analysis, references[0].size());
  return analysis;
}

}  // namespace heed
