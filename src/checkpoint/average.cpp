#include "checkpoint/average.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/checkpoints.hpp"
#include "checkpoint/model_folder.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

std::vector<Path> last_checkpoints(const Path& folder, int last) {
  std::vector<Path> files = Checkpoints(folder).files();
  if (files.empty() || std::ssize(files) < last) {
    refuse("{} has {} checkpoints, too few to average; training.keep_checkpoints sets how many a run keeps",
           folder.string(), files.size());
  }
  if (last > 0) files.erase(files.begin(), files.end() - last);
  return files;
}

}  // namespace

void average_checkpoints(Config config, int last, const Path& out, bool overwrite) {
  std::error_code absent;
  if (std::filesystem::equivalent(config.output, out, absent)) {
    refuse("--out is the run's own folder; give the average a folder of its own");
  }
  const std::vector<Path> files = last_checkpoints(config.output, last);
  const Tokenizers tokenizers = read_tokenizers(config.output);
  const ParameterTable table = parameters_of(config.model, tokenizers.shape());
  const ModelFolderWriter folder(out);
  if (folder.holds_run() && !overwrite) refuse("{} already holds a model; --overwrite replaces it", out.string());

  std::vector<float> mean(table.flat_size());
  std::string steps;
  for (const Path& file : files) {
    const Checkpoint checkpoint(file);
    const std::unique_ptr<WeightSource> source = checkpoint.buffer("weights", table);
    for (const ParameterInfo& parameter : table.entries()) {
      const std::span<const float> weights = source->read(parameter);
      const std::span<float> sum = parameter.within(std::span(mean));
      for (size_t index = 0; index < sum.size(); ++index)
        sum[index] += weights[index] / static_cast<float>(files.size());
      source->done(parameter);
    }
    steps += fmt::format("{}{}", steps.empty() ? "" : ", ", checkpoint.step());
  }

  config.output = std::filesystem::absolute(out);
  folder.start(config, tokenizers);
  FlatWeightSource source(mean);
  folder.save_weights(table, source, tokenizers);
  log::info("the mean of the checkpoints of steps {} is in {}", steps, folder.name().string());
}

}  // namespace heed
