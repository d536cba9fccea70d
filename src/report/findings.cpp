#include "report/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace heed {
namespace {

using Findings = std::vector<std::string>;

void add_differences(const Comparison& comparison, const Analysis& analysis, Findings& findings) {
  const std::string& baseline = comparison.systems[0].name;
  Findings noise;
  std::vector<double> detectable;
  for (size_t index = 1; index < comparison.systems.size(); ++index) {
    if (!analysis.results[index] || !analysis.results[index]->bleu.difference) continue;
    const MetricResult& bleu = analysis.results[index]->bleu;
    const Difference& difference = *bleu.difference;
    const std::string& name = comparison.systems[index].name;
    if (difference.detectable > 0) detectable.push_back(difference.detectable);
    if (!bleu.is_real()) {
      noise.push_back(fmt::format("{} ({:+.2f})", name, difference.value));
      continue;
    }
    findings.push_back(fmt::format(
        "{} is {} than {} by {:.2f} BLEU (95% interval {:+.2f} to {:+.2f}; corrected p-value {}). That is more than "
        "chance explains.",
        name, verdict_on(index, analysis), baseline, std::abs(difference.value), difference.low, difference.high,
        format_p_value(bleu.holm_p_value)));
  }
  if (!noise.empty()) {
    findings.push_back(fmt::format(
        "No measurable difference in BLEU from {}: {}. Noise could explain such gaps, which does not show that the "
        "systems are equal.",
        baseline, fmt::join(noise, ", ")));
  }
  if (detectable.empty()) return;
  std::ranges::sort(detectable);
  findings.push_back(fmt::format(
      "The smallest difference that one of these tests would find four times in five is about {:.1f} BLEU. More seeds "
      "or more test sentences lower that.",
      detectable[detectable.size() / 2]));
}

void add_convergence(const Comparison& comparison, const Analysis& analysis, Findings& findings) {
  Findings names;
  bool all = true;
  for (size_t index = 0; index < comparison.systems.size(); ++index) {
    if (!analysis.results[index]) continue;
    const ComparedSystem& system = comparison.systems[index];
    const std::vector<size_t>& unconverged = analysis.results[index]->unconverged;
    all = all && unconverged.size() == system.runs.size();
    if (unconverged.size() == system.runs.size()) {
      names.push_back(system.name);
      continue;
    }
    for (const size_t run : unconverged) names.push_back(fmt::format("{} ({})", system.name, system.runs[run].label));
  }
  if (names.empty()) return;
  findings.push_back(fmt::format(
      "Not converged: {}. The validation loss fell by more than {:.0f}% over the second half of training, or was "
      "measured too seldom to tell. The ranking holds for this budget, and a longer one may change it.",
      all ? "every run" : fmt::format("{}", fmt::join(names, ", ")), 100 * still_improving));
}

}  // namespace

std::string format_p_value(double p_value) { return p_value < 0.001 ? "<0.001" : fmt::format("{:.3f}", p_value); }

std::string verdict_on(size_t system, const Analysis& analysis) {
  if (!analysis.results[system]) return "failed";
  if (system == 0) return "baseline";
  const MetricResult& bleu = analysis.results[system]->bleu;
  if (!bleu.difference) return "";
  if (!bleu.is_real()) return "noise";
  return bleu.difference->value > 0 ? "better" : "worse";
}

std::vector<std::string> findings_of(const Comparison& comparison, const Analysis& analysis) {
  Findings findings;
  if (!analysis.results[0]) findings.emplace_back("No run of the baseline finished, so no difference was tested.");
  add_differences(comparison, analysis, findings);
  const auto has_seeds = [](const ComparedSystem& system) { return system.runs.size() > 1; };
  if (std::ranges::none_of(comparison.systems, has_seeds)) {
    findings.emplace_back(
        "Each system is a single run, so the tests cover the choice of test sentences and not the luck of training. "
        "They compare these outputs, not the methods behind them: for that, train with --seeds 3 or more.");
  }
  for (const ComparedSystem& system : comparison.systems) {
    for (const std::string& failure : system.failures) {
      findings.push_back(fmt::format("{} has a run that is left out of its figures: {}.", system.name, failure));
    }
  }
  add_convergence(comparison, analysis, findings);
  findings.insert(findings.end(), comparison.notes.begin(), comparison.notes.end());
  return findings;
}

}  // namespace heed
