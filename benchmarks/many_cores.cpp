// Works out how a training step would scale on more cores than there are. Usage: many_cores STEPS CONFIG [KEY=VALUE...]
//
// The workers take turns on the cores at hand, and the processor time of them all gives the work that a step takes.
#include <fmt/format.h>

#include <ctime>

#include "base/log.hpp"
#include "base/thread_pool.hpp"
#include "config/config_file.hpp"
#include "train/preparation.hpp"
#include "train/shards.hpp"
#include "train/train_step.hpp"

namespace heed {
namespace {

template <typename Job>
double processor_seconds(const Job& job) {
  const std::clock_t start = std::clock();
  job();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Returns the tokens of the busiest worker over those of the mean one.
double unevenness(const Batch& batch, int workers) {
  ShardPlan plan(workers, batch.target.token_count(), 1);
  plan.divide(batch);
  int most = 0;
  for (int worker = 0; worker < workers; ++worker) {
    int tokens = 0;
    plan.each_shard(worker, [&](std::span<const int> pairs) {
      for (const int pair : pairs) tokens += batch.source.length(pair) + batch.target.length(pair);
    });
    most = std::max(most, tokens);
  }
  return 1.0 * most * workers / (batch.source.token_count() + batch.target.token_count());
}

/// These are seconds for one step, but for the ratio.
struct StepCost {
  double work = 0;
  double batching = 0;
  double waking = 0;
  double unevenness = 0;

  /// Waking is taken to be serial, and all the other work to be as uneven as the tokens.
  double on_cores(int cores) const { return waking + (work - waking + batching) / cores * unevenness; }
};

StepCost measure(const Preparation& prepared, int workers, int steps) {
  StepCost cost;
  BatchStream batches = prepared.batches();
  Batch batch;
  constexpr int even_batches = 200;
  for (int step = 0; step < even_batches; ++step) {
    cost.batching += processor_seconds([&] { batches.fill(step, batch); }) / even_batches;
    cost.unevenness += unevenness(batch, workers) / even_batches;
  }

  constexpr int waits_a_step = 3;
  constexpr int rounds = 100;
  ThreadPool idle(workers);
  for (int round = 0; round < rounds; ++round)
    cost.waking += processor_seconds([&] { idle.run([](int /*member*/) {}); }) * waits_a_step / rounds;

  constexpr int warm_up = 2;
  TrainStep train_step(prepared.config, prepared.corpus.tokenizers().shape(), choose_device(), workers);
  for (int step = 0; step < warm_up + steps; ++step) {
    batches.fill(step, batch);
    const double seconds = processor_seconds([&] { train_step.update(batch, step + 1, 0); });
    if (step >= warm_up) cost.work += seconds / steps;
  }
  return cost;
}

}  // namespace
}  // namespace heed

int main(int count, char** arguments) try {
  using namespace heed;
  if (count < 3) throw std::runtime_error("usage: many_cores STEPS CONFIG [KEY=VALUE...]");
  log::set_level(log::Level::error);
  const int steps = std::stoi(arguments[1]);
  const Preparation prepared =
      prepare(read_config(arguments[2], Overrides(arguments + 3, arguments + count)), {}, hardware_of(nullptr, 1));
  fmt::print("cores   work, ms   batching, ms   waking, ms   unevenness   speed over one core\n");
  double alone = 0;
  for (const int cores : {1, 16, 64}) {
    // With fewer workers than cores, threads spin inside the kernels, and their time would say nothing.
    if (worker_count(prepared.config.training.batch_tokens, cores) < cores) break;
    const StepCost cost = measure(prepared, cores, steps);
    if (cores == 1) alone = cost.on_cores(1);
    fmt::print("{:5} {:10.1f} {:14.2f} {:12.2f} {:12.3f} {:21.1f}\n", cores, 1000 * cost.work, 1000 * cost.batching,
               1000 * cost.waking, cost.unevenness, alone / cost.on_cores(cores));
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
