#include "experiment/finished_systems.hpp"

#include "checkpoint/model_folder.hpp"
#include "experiment/evaluator.hpp"
#include "experiment/outside.hpp"
#include "experiment/settings.hpp"
#include "report/report.hpp"

namespace heed {

std::string compare_models(std::span<const Path> models, const CompareOptions& options, const std::atomic<bool>* stop) {
  // A fault in the last model should not wait for the work on the first.
  std::vector<Config> configs;
  for (const Path& model : models) configs.push_back(open_model(model, options.overrides).config);
  OutsideParts outside(options);
  const TestSet test = outside.test() ? *outside.test() : read_test_set(configs[0]);
  outside.prepare_for(test);
  const HeldFolder out(options.out);
  Evaluator evaluator(test, outside, options, out);
  const std::vector<std::string> names = names_of(models);
  for (size_t index = 0; index < models.size(); ++index) {
    if (stop != nullptr && *stop) return "";
    evaluator.add_system(names[index]);
    evaluator.add_run(models[index], "", configs[index].decoding, options.overrides);
  }
  const std::string note =
      "Training speeds are from each model's log, and compare only if the machines and threads do.";
  return write_report(evaluator.finish(differing_settings(configs), {note}), out);
}

std::string compare_translations(const CompareOptions& options) {
  OutsideParts outside(options);
  outside.prepare_for(*outside.test());
  Comparison comparison = outside.start(*outside.test());
  comparison.test_name = options.references[0].string();
  outside.add_to(comparison);
  return write_report(comparison, HeldFolder(options.out));
}

}  // namespace heed
