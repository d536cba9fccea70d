#include <chrono>
#include <future>

#include "api/arguments.hpp"
#include "backend/registry.hpp"
#include "config/document.hpp"
#include "experiment/experiment.hpp"
#include "experiment/finished_systems.hpp"
#include "heed/heed.hpp"
#include "io/lines.hpp"
#include "train/train.hpp"

namespace heed::v1 {
namespace {

std::vector<NamedFiles> named_files(const std::vector<FileGroup>& groups) {
  std::vector<NamedFiles> named;
  for (const auto& [name, files] : groups) {
    if (name.empty() || files.empty()) refuse("each system, and each metric of scores, needs a name and a file");
    named.push_back({name, files});
  }
  return named;
}

CompareOptions shared_options(const CompareRequest& request) {
  if (request.out.empty()) refuse("out is empty; name a folder for the report");
  CompareOptions options{.out = request.out,
                         .source = request.source,
                         .references = request.references,
                         .encoding = request.encoding,
                         .metric = request.metric,
                         .outside_systems = named_files(request.systems),
                         .outside_scores = named_files(request.scores),
                         .lower_is_better = request.lower_is_better,
                         .overrides = request.settings,
                         .threads = threads_for(request.threads),
                         .device = request.device};
  if (!request.tokenize.empty()) options.tokenizer = parse_bleu_tokenizer(request.tokenize);
  return options;
}

ExperimentOptions experiment_options(const CompareRequest& request) {
  const bool shapes_runs = !request.vary.empty() || request.tune || request.seeds || request.equal != "steps";
  if (request.config.empty() && shapes_runs) refuse("vary, tune, seeds and equal need a config");
  if (!request.config.empty() && !request.models.empty()) refuse("give a config or models, but not both");
  if (request.seeds && (*request.seeds < 1 || *request.seeds > 1000))
    refuse("seeds must be from 1 to 1000, not {}", *request.seeds);
  if (request.equal != "steps" && request.equal != "minutes")
    refuse("equal must be steps or minutes, not \"{}\"", request.equal);
  ExperimentOptions options{.seeds = request.seeds,
                            .equal = request.equal == "steps" ? EqualBudget::steps : EqualBudget::minutes,
                            .config_text = request.config_json};
  for (const auto& [key, values] : request.vary) options.vary.push_back({key, values});
  if (request.tune) options.tune = Sweep{request.tune->first, request.tune->second};
  return options;
}

}  // namespace

TrainResult train(const std::filesystem::path& config, const TrainOptions& options) {
  std::atomic<bool> stop = false;
  TrainerOptions inner{.device = &named_device(options.device), .threads = threads_for(options.threads), .stop = &stop};
  if (options.existing == TrainOptions::Existing::resume) inner.existing = ExistingRun::resume;
  if (options.existing == TrainOptions::Existing::overwrite) inner.existing = ExistingRun::overwrite;
  inner.on_progress = [&](const TrainingProgress& now) {
    if (!options.on_progress || now.phase != TrainingProgress::Phase::training || stop) return;
    stop = !options.on_progress({now.step, now.share_done, now.seconds_left, now.loss, now.tokens_a_second});
  };
  const ConfigDocument document(options.config_json ? *options.config_json : read_text(config), config,
                                options.settings);
  const Config settings = training_config_of(document, /*quiet=*/false);
  const TrainingOutcome outcome = train_model(settings, inner);
  TrainResult result{
      .model = settings.output, .finished = outcome.ending != Ending::paused, .steps = outcome.record.step};
  if (outcome.record.best.step >= 0) {
    result.bleu = outcome.record.best.bleu;
    result.chrf = outcome.record.best.chrf;
  }
  return result;
}

std::optional<std::string> compare(const CompareRequest& request) {
  const CompareOptions options = shared_options(request);
  ExperimentOptions experiment = experiment_options(request);
  check_comparison(options, !request.config.empty() || !request.models.empty());
  std::atomic<bool> stop = false;
  std::atomic<double> share = 0;
  experiment.stop = &stop;
  experiment.on_progress = [&](double done) { share = done; };

  // The caller's thread only watches, so that it can answer at once whichever run is under way.
  std::future<std::string> work = std::async(std::launch::async, [&] {
    if (!request.config.empty()) return run_experiment(request.config, options, experiment);
    return request.models.empty() ? compare_translations(options) : compare_models(request.models, options, &stop);
  });
  try {
    while (request.on_progress && !stop && work.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
      stop = !request.on_progress(share);
  } catch (...) {
    stop = true;
    throw;
  }
  std::string text = work.get();
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

}  // namespace heed::v1
