#include "experiment/finished_systems.hpp"

#include "checkpoint/model_folder.hpp"
#include "experiment/evaluator.hpp"
#include "experiment/names.hpp"
#include "report/report.hpp"

namespace heed {
namespace {

std::vector<std::string> names_of(std::span<const Path> paths) {
  std::vector<std::string> names;
  for (const Path& path : paths) {
    const Path whole = std::filesystem::absolute(path).lexically_normal();
    names.push_back((whole.has_filename() ? whole : whole.parent_path()).string());
  }
  return distinct_endings(names, '/');
}

}  // namespace

std::string compare_models(std::span<const Path> models, const CompareOptions& options) {
  // A fault in the last model should not wait for the work on the first.
  for (const Path& model : models) open_model(model, options.overrides);
  TestSet test = options.references.empty() ? read_test_set(read_model_config(models[0], options.overrides))
                                            : read_test_set(options.source, options.references, options.encoding);
  const HeldFolder out(options.out);
  Evaluator evaluator(std::move(test), options, out);
  const std::vector<std::string> names = names_of(models);
  for (size_t index = 0; index < models.size(); ++index) {
    evaluator.add_system(names[index]);
    evaluator.add_run(models[index], "", options.overrides);
  }
  const std::string note =
      "Training speeds are from each model's log, and compare only if the machines and threads do.";
  return write_report(evaluator.finish({note}), out);
}

std::string compare_hypotheses(std::span<const Path> files, const CompareOptions& options) {
  // All files are read as one set, which checks their lengths against each other.
  std::vector<SentenceFile> all;
  for (const Path& path : files) all.push_back({path, TextRole::hypothesis});
  for (const Path& path : options.references) all.push_back({path, TextRole::reference});
  if (!options.source.empty()) all.push_back({options.source, TextRole::source});
  const std::vector<std::vector<TextVersion>> texts = read_matching(all, options.encoding);

  Comparison comparison{.test_name = options.references[0].string()};
  if (!options.source.empty()) comparison.sources = texts.back()[0].sentences;
  for (const std::vector<TextVersion>& of_file : std::span(texts).subspan(files.size(), options.references.size())) {
    for (const TextVersion& reference : of_file) comparison.references.push_back(reference.sentences);
  }
  comparison.tokenizer = options.tokenizer ? *options.tokenizer : pick_bleu_tokenizer(comparison.references);
  const std::vector<std::string> names = names_of(files);
  for (size_t index = 0; index < files.size(); ++index) {
    for (const TextVersion& system : texts[index]) {
      const SystemRun run{.origin = files[index].string(), .translations = system.sentences};
      const std::string name = texts[index].size() == 1 ? names[index] : names[index] + ':' + system.author;
      comparison.systems.push_back({.name = name, .runs = {run}});
    }
  }
  return write_report(comparison, HeldFolder(options.out));
}

}  // namespace heed
