#include "train/resume.hpp"

#include "base/error.hpp"
#include "base/log.hpp"

namespace heed {
namespace {

// Returns words that say what is wrong with the file, or nothing if it is whole.
std::optional<std::string> fault_of(const Path& file, const ParameterTable& table, const Tokenizers& tokenizers) {
  if (!std::filesystem::exists(file)) return file.string() + " is missing";
  std::optional<WeightsFile> weights;
  try {
    weights.emplace(file);
    for (const ParameterInfo& parameter : table.entries()) {
      weights->read(parameter);
      weights->done(parameter);
    }
  } catch (const InputError&) {
    return file.string() + " is damaged";
  }
  // Here the fault may be the tokenizer's, which new weights would only hide.
  weights->check_tokenizer(tokenizers.fingerprint());
  return {};
}

}  // namespace

void restore_state(const Checkpoint& checkpoint, TrainStep& train_step) {
  std::vector<StateBuffer> buffers = train_step.state();
  for (StateBuffer& buffer : buffers) {
    if (buffer.name == "average" && !checkpoint.has_buffer(buffer.name)) buffer.name = "weights";
  }
  checkpoint.restore(train_step.parameters(), buffers);
  train_step.resume_from(checkpoint.step());
}

bool recover_best_model(const ModelFolderWriter& folder, const Preparation& prepared, const ParameterTable& table) {
  const RunRecord& record = prepared.record;
  if (record.validated_step < 0) return true;
  const Tokenizers& tokenizers = prepared.corpus.tokenizers();
  const std::optional<std::string> fault = fault_of(folder.name() / weights_file_name, table, tokenizers);
  if (!fault) return true;

  const std::optional<Checkpoint> best = Checkpoints(folder.name()).of_step(record.best.step);
  if (!best) {
    log::warn("{}, and no checkpoint has the best model. The weights of step {} take its place, and may be worse",
              *fault, record.step);
    return false;
  }
  const bool averaged = best->step() > 0 && best->has_buffer("average");
  folder.save_weights(table, *best->buffer(averaged ? "average" : "weights", table), tokenizers);
  log::warn("{}, so it was rebuilt from the checkpoint of step {}", *fault, best->step());
  return true;
}

}  // namespace heed
