#include "report/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/analysis.hpp"

namespace heed {
namespace {

using Findings = std::vector<std::string>;

std::string joined(const Findings& parts) { return fmt::format("{}", fmt::join(parts, ", ")); }

void add_followers(const Results& results, Findings& findings) {
  Findings keys;
  for (const Setting& setting : results.settings) {
    if (std::ranges::count(setting.remarks, "followed") > 0) keys.push_back(setting.key);
  }
  if (keys.empty()) return;
  findings.push_back(
      fmt::format("More differs than was varied, because defaults followed: {}. Any gap may come from these. To hold "
                  "one fixed, set it in the config.",
                  joined(keys)));
}

std::string way_to_settle(const Contrast& contrast, const JudgingMetric& metric) {
  const bool shows_as_zero = std::abs(contrast.value) < 0.5 * std::pow(10, -metric.decimals);
  if (contrast.sacrebleu_p_value || contrast.detectable == 0 || shows_as_zero) return "";
  if (!contrast.more_seeds) {
    return fmt::format(" If the gap is as measured, even {} seeds would not settle it on this test set.",
                       most_planned_seeds);
  }
  return fmt::format(" If the gap is as measured, {} more {} would likely settle it.", *contrast.more_seeds,
                     *contrast.more_seeds == 1 ? "seed" : "seeds");
}

/// Names the other metrics whose verdict is clear, and is not that of the main one.
std::string dissent(const Results& results, size_t system) {
  Findings others;
  for (size_t metric = 0; metric < results.metrics.size(); ++metric) {
    const std::string verdict = verdict_on(results, system, metric);
    if (verdict == "noise" || verdict == verdict_on(results, system, results.main)) continue;
    others.push_back(fmt::format("{} by {}", verdict, results.metrics[metric].name));
  }
  return others.empty() ? "" : fmt::format(" But it is {}.", joined(others));
}

void add_differences(const Results& results, Findings& findings) {
  const std::string& baseline = results.systems[0].name;
  const JudgingMetric& metric = results.main_metric();
  bool any_open = false;
  for (size_t index = 1; index < results.systems.size(); ++index) {
    const std::optional<Contrast>& gap = results.systems[index].metrics[results.main].contrast;
    if (!gap) continue;
    const std::string& name = results.systems[index].name;
    const std::string evidence = fmt::format("95% interval {0:+.{3}f} to {1:+.{3}f}; corrected p-value {2}", gap->low,
                                             gap->high, format_p_value(gap->holm_p_value), metric.decimals);
    if (gap->is_real()) {
      findings.push_back(fmt::format("{} is {} than {} by {:.{}f} {} ({}).", name, verdict_on(*gap, metric), baseline,
                                     std::abs(gap->value), metric.decimals, metric.name, evidence));
    } else if (gap->value == 0 && gap->detectable == 0) {
      findings.push_back(fmt::format("{} and {} have the same {} on every sentence.", name, baseline, metric.name));
    } else {
      any_open = true;
      findings.push_back(fmt::format("{} against {} is inconclusive: {:+.{}f} {} ({}).{}", name, baseline, gap->value,
                                     metric.decimals, metric.name, evidence, way_to_settle(*gap, metric)));
    }
    findings.back() += dissent(results, index);
  }
  if (!any_open) return;
  findings.emplace_back(
      "Inconclusive does not mean equal. \"Detectable\" is the true gap that each test would find four times in five, "
      "and a smaller one is often missed.");
}

void add_single_runs(const Results& results, Findings& findings) {
  Findings names;
  for (const SystemResult& system : results.systems) {
    if (system.runs.size() == 1) names.push_back(system.name);
  }
  if (std::ranges::none_of(results.systems, [](const SystemResult& system) { return system.runs.size() > 1; })) {
    findings.emplace_back(
        "Each system is a single run, so the tests cover the choice of test sentences and not the luck of training. "
        "They compare these outputs, not the methods behind them: for that, give each 3 seeds or more.");
  } else if (!names.empty()) {
    findings.push_back(fmt::format(
        "Only one run: {}. Against a system with several runs, a single run is taken to vary as those do. Between two "
        "single runs, the luck of training is left out.",
        joined(names)));
  }
}

void add_lengths(const Results& results, Findings& findings) {
  constexpr double short_ratio = 0.9;
  Findings names;
  for (const SystemResult& system : results.systems) {
    if (system.length_ratio.value_or(1) >= short_ratio) continue;
    names.push_back(fmt::format("{} ({:.2f})", system.name, *system.length_ratio));
  }
  if (names.empty()) return;
  findings.push_back(
      fmt::format("Short output, as a share of the references' length: {}. BLEU punishes that, so a gap may come from "
                  "stopping early.",
                  joined(names)));
}

void add_convergence(const Results& results, Findings& findings) {
  Findings names;
  bool all = true;
  for (const SystemResult& system : results.systems) {
    Findings own;
    for (const RunResult& run : system.runs) {
      if (!run.converged.value_or(true)) own.push_back(fmt::format("{} ({})", system.name, run.label));
    }
    all = all && own.size() == system.runs.size();
    if (!own.empty()) names.push_back(own.size() == system.runs.size() ? system.name : joined(own));
  }
  if (names.empty()) return;
  findings.push_back(fmt::format(
      "Not converged: {}. The validation loss fell by more than {:.0f}% over the second half of training, or was "
      "measured too seldom to tell. The ranking holds for this budget, and a longer one may change it.",
      all ? "every run" : joined(names), 100 * still_improving));
}

}  // namespace

std::string format_p_value(double p_value) { return p_value < 0.001 ? "<0.001" : fmt::format("{:.3f}", p_value); }

std::string verdict_on(const Contrast& contrast, const JudgingMetric& metric) {
  if (!contrast.is_real()) return "noise";
  return (contrast.value < 0) == metric.lower_is_better ? "better" : "worse";
}

std::string verdict_on(const Results& results, size_t system, size_t metric) {
  if (results.systems[system].runs.empty()) return "failed";
  if (system == 0) return "baseline";
  const std::optional<Contrast>& contrast = results.systems[system].metrics[metric].contrast;
  return contrast ? verdict_on(*contrast, results.metrics[metric]) : "";
}

std::vector<std::string> findings_of(const Results& results) {
  Findings findings;
  if (results.systems[0].runs.empty())
    findings.emplace_back("No run of the baseline finished, so nothing was tested against it.");
  add_followers(results, findings);
  add_differences(results, findings);
  add_single_runs(results, findings);
  for (const SystemResult& system : results.systems) {
    for (const std::string& failure : system.failures) {
      findings.push_back(fmt::format("{} has a run that is left out of its figures: {}.", system.name, failure));
    }
  }
  add_lengths(results, findings);
  add_convergence(results, findings);
  findings.insert(findings.end(), results.notes.begin(), results.notes.end());
  return findings;
}

}  // namespace heed
