#include "train/preparation.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "config/recipe.hpp"
#include "config/resume.hpp"
#include "models/shape.hpp"
#include "report/description.hpp"

namespace heed {
namespace {

SavedModel open_base_model(Config& config) {
  SavedModel base = open_model(config.training.init_from);
  std::error_code absent;
  if (std::filesystem::equivalent(base.config.output, config.output, absent)) {
    refuse("training.init_from and output are both {}; give the fine-tuned model a folder of its own",
           config.output.string());
  }
  inherit_model(config, base.config);
  return base;
}

void check_frozen(const std::vector<std::string>& prefixes, const ParameterTable& table) {
  std::set<std::string> tops;
  std::set<std::string> used;
  size_t free = 0;
  for (const ParameterInfo& parameter : table.entries()) {
    tops.insert(parameter.name.substr(0, parameter.name.find('.')));
    bool frozen = false;
    for (const std::string& prefix : prefixes) {
      if (!parameter.name.starts_with(prefix)) continue;
      used.insert(prefix);
      frozen = true;
    }
    free += frozen ? 0 : 1;
  }
  for (const std::string& prefix : prefixes) {
    if (used.contains(prefix)) continue;
    std::string names;
    for (const std::string& top : tops) names += (names.empty() ? "" : ", ") + top;
    refuse("training.freeze: no parameter's name starts with \"{}\"; this model's names start with {}", prefix, names);
  }
  if (free == 0) refuse("training.freeze covers every parameter, which leaves nothing to train");
}

/// What can be refused before the long work of making a tokenizer.
void check_early(const Config& config, int threads) {
  const VocabularyShape smallest{.source_size = 8, .target_size = 8};
  check_frozen(config.training.freeze, parameters_of(config.model, smallest));
  check_memory({config, smallest, threads});
}

TestSet validation_set(const RawCorpus& raw) {
  const std::vector<CorpusConfig>& given = raw.config().valid;
  return make_test_set(given.size() == 1 ? corpus_name(given[0]) : "the validation set", raw.valid());
}

int64_t fingerprint(const TestSet& set) {
  uint64_t bits = 0;
  for (size_t index = 0; index < set.lines.size(); ++index) {
    bits = hash(set.references[0][index], hash(set.lines[index].text, bits));
  }
  return static_cast<int64_t>(bits);
}

RunRecord starting_record(const std::optional<Checkpoint>& checkpoint, const Config& config, const RawCorpus& raw,
                          const TestSet& validation) {
  const RunRecord fresh{.corpus_fingerprint = static_cast<int64_t>(raw.fingerprint()),
                        .validation_fingerprint = fingerprint(validation)};
  if (!checkpoint) return fresh;
  RunRecord record = RunRecord::from_json(checkpoint->progress());
  if (record.corpus_fingerprint != fresh.corpus_fingerprint) {
    refuse_resume(config.output, "the training corpus (data.train, or the filters on it) has changed");
  }
  if (record.validation_fingerprint != fresh.validation_fingerprint) {
    log::warn("the validation data has changed, so earlier scores no longer count towards the best model");
    record.validation_fingerprint = fresh.validation_fingerprint;
    record.best = {};
    record.validations_since_best = 0;
  }
  return record;
}

void log_model(const Config& config, const VocabularyShape& vocabulary) {
  log::info("model: {}; {:.2f} M parameters", describe_layers(config.model),
            static_cast<double>(parameters_of(config.model, vocabulary).count()) / 1e6);
  log::info("attention: {}", describe_attention(config.model));
}

}  // namespace

Workload Preparation::workload(int threads) const {
  const TokenStats& facts = corpus.facts();
  return {config, corpus.tokenizers().shape(), threads, std::max(facts.source.longest, facts.target.longest)};
}

BatchStream Preparation::batches() const {
  return {corpus,
          {.batch_tokens = config.training.batch_tokens, .seed = config.seed, .sampling = config.tokenizer.sampling}};
}

Preparation prepare(Config config, const std::optional<Checkpoint>& checkpoint, const Hardware& hardware) {
  std::optional<SavedModel> base;
  if (checkpoint) {
    config = resumed_config(config, read_model_config(config.output));
  } else if (!config.training.init_from.empty()) {
    base = open_base_model(config);
  }

  const RawCorpus raw(config.data);
  TestSet validation = validation_set(raw);
  const RunRecord record = starting_record(checkpoint, config, raw, validation);
  const CorpusStats& facts = raw.facts();
  if (!checkpoint) fit_defaults(config, {facts.pairs, facts.target_bytes, facts.alphabet}, hardware.all_threads);
  check_config(config);
  check_early(config, hardware.threads);

  const auto tokenizers = [&] {
    if (checkpoint) return read_tokenizers(config.output);
    return base ? base->tokenizers : raw.tokenizers(config.tokenizer);
  };
  Preparation prepared{config, Corpus(raw, tokenizers(), hardware.threads), std::move(validation), record};
  log_summary(raw, prepared.corpus);
  log_model(config, prepared.corpus.tokenizers().shape());
  check_memory(prepared.workload(hardware.threads));

  const int length = prepared.corpus.facts().source.percentile_99;
  if (base) {
    const int earlier = base->config.trained_length;
    prepared.config.trained_length = earlier > 0 ? std::max(earlier, length) : 0;
    prepared.base_weights = std::move(base->weights);
  } else if (!checkpoint) {
    prepared.config.trained_length = length;
  }
  return prepared;
}

int64_t step_limit(const TrainingConfig& training, int64_t batches_per_epoch) {
  const int64_t by_epochs = training.max_epochs * batches_per_epoch;
  if (by_epochs == 0 || training.max_steps == 0) return std::max(by_epochs, training.max_steps);
  return std::min(by_epochs, training.max_steps);
}

}  // namespace heed
