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
  std::vector<Path> others = options.references;
  others.insert(others.end(), files.begin() + 1, files.end());
  if (!options.source.empty()) others.push_back(options.source);
  TestSet set = read_test_set(files[0], others, options.encoding);
  std::vector<std::vector<std::string>> texts = std::move(set.references);

  Comparison comparison{.test_name = options.references[0].string()};
  if (!options.source.empty()) comparison.sources = std::move(texts.back());
  const size_t references = options.references.size();
  comparison.references.assign(texts.begin(), texts.begin() + static_cast<ptrdiff_t>(references));
  comparison.tokenizer = options.tokenizer ? *options.tokenizer : pick_bleu_tokenizer(comparison.references);
  const std::vector<std::string> names = names_of(files);
  for (size_t index = 0; index < files.size(); ++index) {
    const SystemRun run{.origin = files[index].string(),
                        .translations = index == 0 ? texts_of(set) : texts[references + index - 1]};
    comparison.systems.push_back({.name = names[index], .runs = {run}});
  }
  return write_report(comparison, HeldFolder(options.out));
}

}  // namespace heed
