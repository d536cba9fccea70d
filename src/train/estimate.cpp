#include "train/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/os/running_clock.hpp"
#include "base/progress_bar.hpp"
#include "train/preparation.hpp"

namespace heed {
namespace {

struct Pace {
  double seconds_a_step;
  double tokens_a_second;
};

Pace time_steps(const Preparation& prepared, BatchStream& batches, const Hardware& hardware) {
  TrainStep train_step(prepared.config, prepared.corpus.tokenizers().shape(), *hardware.device, hardware.threads);
  Batch batch;
  int64_t step = 0;
  const auto take_step = [&] {
    batches.fill(step, batch);
    train_step.update(batch, ++step, 0);
    return batch.target.token_count();
  };
  // The first step allocates, so it is not timed.
  take_step();
  const RunningClock clock;
  constexpr int most_steps = 10;
  double tokens = take_step();
  while (step <= most_steps && clock.seconds() < 1) tokens += take_step();
  return {clock.seconds() / static_cast<double>(step - 1), tokens / clock.seconds()};
}

}  // namespace

RunEstimate estimate_run(const Config& config, const TrainerOptions& options) {
  const bool resuming = options.existing == ExistingRun::resume;
  const Hardware hardware = hardware_of(options.device, options.threads);
  const Preparation prepared = prepare(config, resuming ? Checkpoints(config.output).newest() : std::nullopt, hardware);
  const TrainingConfig& training = prepared.config.training;
  BatchStream batches = prepared.batches();
  const Pace pace = time_steps(prepared, batches, hardware);

  int64_t steps = step_limit(training, batches.batches_per_epoch());
  if (training.max_minutes > 0) {
    const auto in_time = std::max<int64_t>(static_cast<int64_t>(training.max_minutes * 60 / pace.seconds_a_step), 1);
    steps = steps > 0 ? std::min(steps, in_time) : in_time;
  }
  return {.config = prepared.config,
          .steps = steps,
          .steps_an_epoch = batches.batches_per_epoch(),
          .tokens_a_second = pace.tokens_a_second,
          .seconds = static_cast<double>(steps) * pace.seconds_a_step,
          .bytes = prepared.workload(hardware).bytes_needed(),
          .bytes_at_hand = hardware.memory()};
}

Facts RunEstimate::facts() const {
  const double epochs = static_cast<double>(steps) / static_cast<double>(steps_an_epoch);
  return {{"model", describe_layers(config.model)},
          {"steps", fmt::format("{} ({:.1f} epochs of {} steps)", steps, epochs, steps_an_epoch)},
          {"speed", fmt::format("about {:.0f} target tokens a second", tokens_a_second)},
          {"time", fmt::format("about {}, without validation", format_duration(seconds))},
          {"memory", fmt::format("about {}, of {}", format_bytes(bytes), format_bytes(bytes_at_hand))}};
}

}  // namespace heed
