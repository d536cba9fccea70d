// Counts how often heed's tests call two equal systems different. The systems are made from real outputs: each sentence
// of each run comes from one of the given files, at random.
//
//     false_alarms TRIALS REFERENCE OUTPUT OUTPUT...
#include <fmt/format.h>

#include <string>

#include "base/random.hpp"
#include "io/lines.hpp"
#include "metrics/bleu.hpp"
#include "metrics/chrf.hpp"
#include "metrics/resampling.hpp"
#include "metrics/ter.hpp"

namespace heed {
namespace {

constexpr size_t sentences = 500;

/// The indices are [file][sentence].
using Outputs = std::vector<std::vector<Statistics>>;

/// A system favours one file for each sentence. Half of the time, a run draws again.
std::vector<Resampled> shuffled_system(const Metric& metric, const Outputs& outputs, std::span<const size_t> test_set,
                                       int seeds, Random& random) {
  std::vector<std::vector<Statistics>> runs(seeds);
  for (const size_t sentence : test_set) {
    const size_t favoured = random.below(outputs.size());
    for (std::vector<Statistics>& run : runs)
      run.push_back(outputs[random.uniform() < 0.5 ? favoured : random.below(outputs.size())][sentence]);
  }
  std::vector<Resampled> resampled;
  resampled.reserve(runs.size());
  for (const std::vector<Statistics>& run : runs) resampled.push_back(resample(metric, run, 200));
  return resampled;
}

void count_alarms(const Metric& metric, const Outputs& outputs, int trials) {
  Random random(1);
  double single = 0;
  double sacrebleu = 0;
  double unpaired = 0;
  double paired = 0;
  const auto share = [&](double p_value) { return p_value < significance_level ? 100.0 / trials : 0; };
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<size_t> test_set(sentences);
    for (size_t& sentence : test_set) sentence = random.below(outputs[0].size());
    const std::vector<Resampled> one = shuffled_system(metric, outputs, test_set, 3, random);
    const std::vector<Resampled> other = shuffled_system(metric, outputs, test_set, 3, random);
    const Difference of_firsts = test_difference(std::span(one).first(1), std::span(other).first(1));
    single += share(of_firsts.p_value);
    sacrebleu += share(*of_firsts.sacrebleu_p_value);
    unpaired += share(test_difference(one, other).p_value);
    paired += share(test_difference(one, other, {.paired = true}).p_value);
  }
  fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |\n", metric.name(), single, unpaired, paired, sacrebleu);
}

}  // namespace
}  // namespace heed

int main(int count, char** arguments) {
  using namespace heed;
  if (count < 5) {
    fmt::print(stderr, "Usage: false_alarms TRIALS REFERENCE OUTPUT OUTPUT...\n");
    return 2;
  }
  const References references{read_lines(arguments[2])};
  fmt::print("| Alarms in 100 | Single runs | 3 seeds | 3 paired seeds | sacreBLEU's bootstrap |\n");
  const Bleu bleu;
  const Chrf chrf;
  const Ter ter;
  for (const Metric* metric : std::initializer_list<const Metric*>{&bleu, &chrf, &ter}) {
    Outputs outputs;
    for (int file = 3; file < count; ++file)
      outputs.push_back(metric->statistics(read_lines(arguments[file]), references));
    count_alarms(*metric, outputs, std::stoi(arguments[1]));
  }
}
