#include "report/method.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace heed {
namespace {

template <typename Items>
std::string in_words(const Items& items, std::string_view last_joint) {
  std::string text;
  size_t left = items.size();
  for (const auto& item : items) {
    --left;
    text += fmt::format("{}{}", item, left > 1 ? ", " : left == 1 ? last_joint : "");
  }
  return text;
}

std::string on_runs(const Results& results) {
  std::set<uint64_t> seeds;
  std::set<size_t> counts;
  size_t failed = 0;
  for (const SystemResult& system : results.systems) {
    counts.insert(system.runs.size() + system.failures.size());
    failed += system.failures.size();
    for (const RunResult& run : system.runs) {
      if (run.seed) seeds.insert(*run.seed);
    }
  }
  const bool is_single = *counts.rbegin() == 1;
  std::string text =
      is_single ? "Each system is a single run" : "Each system has " + in_words(counts, " or ") + " runs";
  if (!seeds.empty())
    text += fmt::format(", with {} {}", seeds.size() > 1 ? "seeds" : "seed", in_words(seeds, " and "));
  text += is_single ? ". " : ", and we report their mean and standard deviation. ";
  return failed > 0 ? text + fmt::format("Runs that diverged are left out, {} in all. ", failed) : text;
}

std::string on_metrics(const Results& results) {
  std::vector<std::string> computed;
  std::vector<std::string> given;
  std::string loss;
  for (const JudgingMetric& metric : results.metrics) {
    if (metric.key == "loss") {
      loss = "The loss is the cross-entropy of the references, in nats for a piece. ";
    } else if (metric.signature.empty()) {
      given.push_back(metric.name);
    } else {
      computed.push_back(fmt::format("{} ({})", metric.name, metric.signature));
    }
  }
  return fmt::format("{} follow the definitions of sacreBLEU (Post, 2018). {}{}", in_words(computed, " and "), loss,
                     given.empty() ? "" : "For " + in_words(given, " and ") + " we take the mean over sentences. ");
}

std::string on_tests(const Results& results) {
  size_t tests = 0;
  size_t seeded = 0;
  size_t paired = 0;
  for (const SystemResult& system : results.systems) {
    const std::optional<Contrast>& contrast = system.metrics[results.main].contrast;
    if (!contrast) continue;
    ++tests;
    seeded += contrast->sacrebleu_p_value ? 0 : 1;
    paired += contrast->paired ? 1 : 0;
  }
  if (tests == 0) return "No difference was tested.";
  const char* pairing = paired == seeded ? ", paired by seed" : paired > 0 ? ", paired where their seeds match" : "";
  const bool borrows = seeded > 0 && std::ranges::any_of(results.systems, [](const SystemResult& system) {
                         return system.runs.size() == 1;
                       });
  return fmt::format(
      "The main metric is {}. We test each system against {} with a two-sided t-test, whose variance comes from {} "
      "paired bootstrap resamples of the test set (Koehn, 2004){}{}. {}A difference is significant if its p-value is "
      "below {}{}.",
      results.main_metric().name, results.systems[0].name, bootstrap_samples,
      seeded > 0 ? " and from the spread between runs" : ", and so leaves out the randomness of training",
      seeded > 0 ? pairing : "",
      borrows ? "A single run is assumed to vary as the runs that it is tested against do. " : "", significance_level,
      tests > 1 ? fmt::format(" after the correction of Holm (1979) for the {} tests of each metric", tests) : "");
}

}  // namespace

std::string method_of(const Results& results) {
  return fmt::format("We compare {} systems on a test set of {} sentences, using heed {}. {}{}{}{}{}",
                     results.systems.size(), results.sentences, results.version, on_runs(results), results.training,
                     results.training.empty() ? "" : " ", on_metrics(results), on_tests(results));
}

}  // namespace heed
