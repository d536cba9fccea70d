#include "report/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/error.hpp"
#include "metrics/bleu.hpp"
#include "metrics/chrf.hpp"
#include "metrics/ter.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

/// Each Chinese or Japanese character counts as one word.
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

/// Makes up to five groups of about equal size, and returns their sentences. Sentences of one length stay together.
std::vector<std::vector<size_t>> group_by_length(const std::vector<std::string>& texts, std::vector<Group>& groups) {
  std::vector<std::pair<int, size_t>> lengths;
  lengths.reserve(texts.size());
  for (size_t index = 0; index < texts.size(); ++index) lengths.emplace_back(length_in_words(texts[index]), index);
  std::ranges::sort(lengths);
  const size_t wanted = std::clamp<size_t>(texts.size() / 10, 1, 5);
  std::vector<std::vector<size_t>> members;
  for (size_t rank = 0; rank < lengths.size(); ++rank) {
    const auto [length, index] = lengths[rank];
    if (groups.empty() || (rank * wanted >= groups.size() * texts.size() && length > groups.back().most)) {
      groups.push_back({.least = length});
      members.emplace_back();
    }
    groups.back().most = length;
    ++groups.back().members;
    members.back().push_back(index);
  }
  return members;
}

/// A run with too few validations to tell has not converged either.
std::optional<bool> has_converged(std::span<const LoggedPoint> validations) {
  if (validations.empty()) return {};
  // A shorter stretch would mislead: as the learning rate falls to zero, every curve flattens.
  const LoggedPoint& last = validations.back();
  const auto earlier = std::find_if(validations.rbegin(), validations.rend(),
                                    [&](const LoggedPoint& point) { return point.step <= 0.51 * last.step; });
  return earlier != validations.rend() && last.loss >= (1 - still_improving) * earlier->loss;
}

template <typename Run, typename Figure>
std::optional<double> mean_over(const std::vector<Run>& runs, const Figure& figure_of) {
  double total = 0;
  for (const Run& run : runs) {
    const std::optional<double> figure = std::invoke(figure_of, run);
    if (!figure) return {};
    total += *figure;
  }
  return runs.empty() ? std::nullopt : std::optional(total / static_cast<double>(runs.size()));
}

std::optional<double> loss_of(const SystemRun& run) {
  return run.losses.empty() ? std::nullopt : std::optional(WeightedMean().score(sum(run.losses)));
}

SystemResult model_figures(const ComparedSystem& system) {
  const std::vector<SystemRun>& runs = system.runs;
  SystemResult result{
      .name = system.name, .tuned = system.tuned, .failures = system.failures, .parameters = system.parameters};
  for (const SystemRun& run : runs) {
    result.runs.push_back(
        {run.label, run.origin, run.seed, run.best_step, {}, has_converged(run.curves.valid), run.curves.valid});
  }
  result.best_step = mean_over(runs, &SystemRun::best_step);
  result.perplexity = mean_over(runs, [](const SystemRun& run) {
    const std::optional<double> loss = loss_of(run);
    return loss ? std::exp(*loss) : loss;
  });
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
  return result;
}

void correct(std::span<Contrast* const> family) {
  std::vector<double> p_values(family.size());
  std::ranges::transform(family, p_values.begin(), &Contrast::p_value);
  const std::vector<double> corrected = holm_corrected(p_values);
  for (size_t test = 0; test < family.size(); ++test) {
    family[test]->holm_p_value = corrected[test];
    if (family[test]->is_real()) family[test]->more_seeds = 0;
  }
}

class Judge {
 public:
  /// The indices are [system][run][sentence].
  using AllStatistics = std::vector<std::vector<std::vector<Statistics>>>;

  Judge(const Comparison& comparison, Results& results)
      : comparison_(comparison),
        results_(results),
        by_length_(group_by_length(comparison.sources.empty() ? comparison.references[0] : comparison.sources,
                                   results.length_groups)) {
    for (size_t system = 0; system < results.systems.size(); ++system) {
      if (!results.systems[system].runs.empty()) finished_.push_back(system);
    }
  }

  AllStatistics each_run(const std::function<std::vector<Statistics>(const SystemRun&)>& measure) const {
    AllStatistics all;
    for (const ComparedSystem& system : comparison_.systems) {
      all.emplace_back(system.runs.size());
      std::ranges::transform(system.runs, all.back().begin(), measure);
    }
    return all;
  }

  AllStatistics by_text(const Metric& metric, JudgingMetric named) {
    named.signature = metric.signature(comparison_.references.size());
    AllStatistics all =
        each_run([&](const SystemRun& run) { return metric.statistics(run.translations, comparison_.references); });
    by(metric, std::move(named), all);
    for (SystemResult& system : results_.systems) {
      Estimate& estimate = system.metrics.back().estimate;
      estimate.low = std::max(estimate.low, 0.0);
    }
    return all;
  }

  void by(const CorpusScore& metric, JudgingMetric named, const AllStatistics& all) {
    const bool is_main = named.key == comparison_.metric;
    if (is_main) results_.main = results_.metrics.size();
    results_.metrics.push_back(std::move(named));
    for (SystemResult& system : results_.systems) system.metrics.emplace_back();

    const Samples samples = resampled(metric, all);
    std::vector<Contrast*> family;
    for (const size_t index : finished_) {
      SystemResult& system = results_.systems[index];
      MetricResult& result = system.metrics.back();
      result.estimate = estimate_score(samples[index]);
      for (size_t run = 0; run < system.runs.size(); ++run)
        system.runs[run].scores.push_back(samples[index][run].score);
      if (is_tested(index)) family.push_back(&result.contrast.emplace(test(samples, index, 0, finished_.size() - 1)));
    }
    correct(family);
    if (is_main) test_all_pairs(samples);
    for (const std::vector<size_t>& sentences : by_length_) add_length_group(metric, only(all, sentences), is_main);
    for (SystemResult& system : results_.systems) {
      family.clear();
      for (Contrast& contrast : system.contrasts_by_length) family.push_back(&contrast);
      if (is_main) correct(family);
    }
  }

 private:
  /// The indices are [system][run].
  using Samples = std::vector<std::vector<Resampled>>;

  static Samples resampled(const CorpusScore& metric, const AllStatistics& all, int count = bootstrap_samples) {
    Samples samples(all.size());
    for (size_t system = 0; system < all.size(); ++system) {
      for (const std::vector<Statistics>& run : all[system]) samples[system].push_back(resample(metric, run, count));
    }
    return samples;
  }

  static AllStatistics only(const AllStatistics& all, std::span<const size_t> sentences) {
    AllStatistics some(all.size());
    for (size_t system = 0; system < all.size(); ++system) {
      for (const std::vector<Statistics>& run : all[system]) {
        some[system].emplace_back();
        for (const size_t sentence : sentences) some[system].back().push_back(run[sentence]);
      }
    }
    return some;
  }

  bool is_tested(size_t system) const { return system > 0 && finished_[0] == 0; }

  Contrast test(const Samples& samples, size_t first, size_t second, size_t tests) const {
    const std::vector<RunResult>& runs = results_.systems[first].runs;
    const bool paired = runs.size() > 1 && runs[0].seed &&
                        std::ranges::equal(runs, results_.systems[second].runs, {}, &RunResult::seed, &RunResult::seed);
    return {test_difference(samples[first], samples[second], {paired, tests}), paired};
  }

  void test_all_pairs(const Samples& samples) {
    if (finished_.size() > most_paired_systems) return;
    const size_t tests = finished_.size() * (finished_.size() - 1) / 2;
    for (const size_t first : finished_) {
      for (const size_t second : finished_) {
        if (second < first) results_.pairs.push_back({first, second, test(samples, first, second, tests)});
      }
    }
    std::vector<Contrast*> family(tests);
    std::ranges::transform(results_.pairs, family.begin(), [](PairResult& pair) { return &pair.contrast; });
    correct(family);
  }

  void add_length_group(const CorpusScore& metric, const AllStatistics& group, bool tests) {
    const Samples samples = resampled(metric, group, tests ? bootstrap_samples : 0);
    for (const size_t index : finished_) {
      SystemResult& system = results_.systems[index];
      system.metrics.back().by_length.push_back(*mean_over(samples[index], &Resampled::score));
      if (tests && is_tested(index)) system.contrasts_by_length.push_back(test(samples, index, 0, by_length_.size()));
    }
  }

  const Comparison& comparison_;
  Results& results_;
  std::vector<std::vector<size_t>> by_length_;
  /// These index the systems that have a run.
  std::vector<size_t> finished_;
};

bool has_comparable_losses(const Comparison& comparison) {
  return comparison.shares_tokenizer && std::ranges::all_of(comparison.systems, [](const ComparedSystem& system) {
           return system.runs.empty() || std::isfinite(mean_over(system.runs, loss_of).value_or(NAN));
         });
}

void judge_by_outside_scores(const OutsideScores& scores, Judge& judge) {
  double largest = 0;
  auto next = scores.values.begin();
  const Judge::AllStatistics all = judge.each_run([&](const SystemRun& /*run*/) {
    std::vector<Statistics> sentences;
    for (const double value : *next++) sentences.push_back({value, 1});
    largest = std::max(largest, std::abs(WeightedMean().score(sum(sentences))));
    return sentences;
  });
  judge.by(WeightedMean(), {scores.name, scores.name, "", scores.lower_is_better, largest < 2 ? 4 : 2}, all);
}

void add_word_accuracy(const Comparison& comparison, Results& results) {
  const std::vector<std::string>& references = comparison.references[0];
  WordCounts of_references(comparison.tokenizer);
  for (const std::string& line : references) of_references.add(line);
  const WordCounts& counts = comparison.training_words ? *comparison.training_words : of_references;
  results.frequency_text = comparison.training_words ? "training text" : "references";

  std::vector<size_t> kept;
  const auto wanted = counts.matches(references, references);
  for (size_t group = 0; group < wanted.size(); ++group) {
    if (wanted[group].in_reference == 0) continue;
    kept.push_back(group);
    results.word_groups.push_back(
        {frequency_groups[group],
         group + 1 < wanted.size() ? std::optional(frequency_groups[group + 1] - 1) : std::nullopt,
         std::llround(wanted[group].in_reference)});
  }
  for (size_t system = 0; system < results.systems.size(); ++system) {
    const std::vector<SystemRun>& runs = comparison.systems[system].runs;
    std::vector<double>& accuracy = results.systems[system].word_accuracy;
    for (const SystemRun& run : runs) {
      const auto found = counts.matches(run.translations, references);
      accuracy.resize(kept.size());
      for (size_t place = 0; place < kept.size(); ++place)
        accuracy[place] += found[kept[place]].f_measure() / static_cast<double>(runs.size());
    }
  }
}

}  // namespace

Results analyse(const Comparison& comparison) {
  Results results{.test_name = comparison.test_name,
                  .sentences = comparison.references[0].size(),
                  .settings = comparison.settings,
                  .length_side = comparison.sources.empty() ? "reference" : "source",
                  .time_by_thread = comparison.time_by_thread,
                  .training = comparison.training,
                  .notes = comparison.notes};
  for (const ComparedSystem& system : comparison.systems) results.systems.push_back(model_figures(system));

  Judge judge(comparison, results);
  const Bleu bleu({.tokenizer = comparison.tokenizer});
  const Judge::AllStatistics counts = judge.by_text(bleu, {"bleu", "BLEU"});
  for (size_t system = 0; system < counts.size(); ++system) {
    results.systems[system].length_ratio = mean_over(counts[system], [&](const std::vector<Statistics>& run) {
      const Bleu::Details details = bleu.details(sum(run));
      return details.hypothesis_length / std::max(details.reference_length, 1.0);
    });
  }
  judge.by_text(Chrf(), {"chrf", "chrF"});
  judge.by_text(Ter(), {.key = "ter", .name = "TER", .lower_is_better = true});
  if (has_comparable_losses(comparison)) {
    judge.by(WeightedMean(), {"loss", "Loss", "", /*lower_is_better=*/true, 3}, judge.each_run(&SystemRun::losses));
  }
  for (const OutsideScores& scores : comparison.outside_scores) judge_by_outside_scores(scores, judge);
  if (results.main_metric().key != comparison.metric) {
    refuse("--metric loss needs every system to be a model, with one tokenizer and a finite loss; choose another");
  }
  add_word_accuracy(comparison, results);
  return results;
}

}  // namespace heed
