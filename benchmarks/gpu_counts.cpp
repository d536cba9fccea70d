// Counts what training asks of a GPU, and needs none. Usage: gpu_counts STEPS CONFIG [KEY=VALUE...]
#include <fmt/format.h>

#include "base/log.hpp"
#include "base/progress_bar.hpp"
#include "config/config_file.hpp"
#include "idle_card.hpp"
#include "train/preparation.hpp"

int main(int count, char** arguments) try {
  using namespace heed;
  if (count < 3) throw std::runtime_error("usage: gpu_counts STEPS CONFIG [KEY=VALUE...]");
  log::set_level(log::Level::error);
  const int steps = std::stoi(arguments[1]);
  const std::unique_ptr<Device> device = gpu::make_device("idle", std::make_unique<IdleCard>());
  const Preparation prepared = prepare(read_config(arguments[2], Overrides(arguments + 3, arguments + count)), {},
                                       hardware_of(device.get(), available_cores()));
  BatchStream batches = prepared.batches();
  std::optional<Stopwatch> clock;
  const StepCounts most =
      count_steps(prepared.config, prepared.corpus.tokenizers().shape(), steps, [&](int step, Batch& batch) {
        if (!clock) clock.emplace();
        batches.fill(step, batch);
      });
  fmt::print(
      "at most {} launches a step ({} kernels, {} products), {} uploads and {} reads; {:.2f} ms of the host's time\n",
      most.kernels + most.products, most.kernels, most.products, most.uploads, most.reads,
      1000 * clock->seconds() / steps);
  fmt::print("{:.0f} MiB reserved, {:.2f} times the peak in use; {} of {} steps allocated\n",
             most.most_reserved / (1 << 20), most.most_reserved / most.most_in_use, most.growing_steps, steps);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
