#include "train/preparation.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "config/defaults.hpp"
#include "config/merge.hpp"
#include "models/shape.hpp"
#include "nn/names.hpp"
#include "report/description.hpp"
#include "text/clean.hpp"
#include "text/sentences.hpp"
#include "train/vocabulary_growth.hpp"

namespace heed {
namespace {

std::optional<SavedModel> open_base_model(const Config& config) {
  if (config.training.init_from.empty()) return {};
  SavedModel base = open_model(config.training.init_from);
  std::error_code absent;
  if (std::filesystem::equivalent(base.config.output, config.output, absent)) {
    refuse("training.init_from and output are both {}; give the fine-tuned model a folder of its own",
           config.output.string());
  }
  return base;
}

RunFacts facts_of_run(const RawCorpus& raw, const Hardware& hardware) {
  const CorpusStats& stats = raw.facts();
  return {.corpus = {stats.pairs, stats.target_bytes, stats.alphabet},
          .threads = hardware.all_threads,
          .flops_a_thread = hardware.device->nominal_flops()};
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

// This comes before the long work of making a tokenizer, so the smallest vocabulary stands in for the real one.
void validate_config(const Config& config, int threads) {
  check_config(config);
  const SpanFinder checked(config.text.protect);
  const VocabularyShape smallest{.source_size = 8, .target_size = 8};
  check_frozen(config.training.freeze, parameters_of(config.model, smallest));
  check_memory({config, smallest, threads});
}

// Otherwise a set in a language that the model lacks would be refused only at the first validation.
void check_test_languages(const DataConfig& data, const Tokenizers& tokenizers) {
  const LanguageRoutes routes(tokenizers, data, {});
  for (const auto* corpora : {&data.valid, &data.test}) {
    for (const CorpusConfig& corpus : *corpora) {
      try {
        routes(corpus.languages);
      } catch (const InputError& error) {
        refuse("{}: {}", corpus_name(corpus), error.what());
      }
    }
  }
}

TestSet validation_set(const RawCorpus& raw) {
  const std::vector<CorpusConfig>& given = raw.config().valid;
  return make_test_set(given.size() == 1 ? corpus_name(given[0]) : "the validation set", raw.valid());
}

// The checkpoints of heed 0.1.0 know held-out pairs without their no-break spaces.
int64_t fingerprint(const TestSet& set, bool is_held_out) {
  uint64_t bits = 0;
  for (size_t index = 0; index < set.lines.size(); ++index) {
    bits = hash(is_held_out ? with_plain_spaces(set.references[0][index]) : set.references[0][index],
                hash(set.lines[index].text, bits));
  }
  return static_cast<int64_t>(bits);
}

RunRecord starting_record(const std::optional<Checkpoint>& checkpoint, const Config& config, const RawCorpus& raw,
                          const TestSet& validation) {
  const RunRecord fresh{.corpus_fingerprint = static_cast<int64_t>(raw.fingerprint()),
                        .validation_fingerprint = fingerprint(validation, config.data.valid.empty())};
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

Config with_lengths(const Config& fitted, const TokenStats& facts, std::optional<int> base_length,
                    double embedding_size) {
  const int long_sentence = std::max(facts.source.percentile_97_5, facts.target.percentile_97_5);
  Config config = with_tokenised_defaults(fitted, {.long_sentence = long_sentence, .embedding_size = embedding_size});
  const int length = facts.source.percentile_99;
  // What a base model has seen counts too. If that is unknown, so is the whole.
  const int earlier = base_length.value_or(length);
  config.trained_length = earlier > 0 ? std::max(earlier, length) : 0;
  return config;
}

int usual_sentences(const RawCorpus& raw) {
  constexpr size_t enough = 2000;
  const TextSample sample = raw.sample(enough);
  std::vector<int> counts{1};
  for (const std::string& source : sample.source) {
    counts.push_back(static_cast<int>(split_sentences(source, raw.config().languages.source).size()));
  }
  std::ranges::sort(counts);
  return counts[counts.size() * 9 / 10];
}

void log_model(const Config& config, const VocabularyShape& vocabulary) {
  log::info("model: {}; {:.2f} M parameters", describe_layers(config.model),
            static_cast<double>(parameters_of(config.model, vocabulary).count()) / 1e6);
  for (const auto& [name, text] : describe_attention(config.model)) log::info("{}: {}", name, text);
  for (const AttentionBlock& block : attention_blocks(config.model)) {
    if (!score_traits(block.config, block.stack, config.model.dim).ignores_keys) continue;
    log::warn("{}.formula reads neither k nor j, so a query gives all its keys the same weight", block.key);
  }
}

}  // namespace

Workload Preparation::workload(const Hardware& hardware) const {
  const TokenStats& facts = corpus.facts();
  return {config, corpus.tokenizers().shape(), hardware.threads, std::max(facts.source.longest, facts.target.longest),
          hardware.device->is_card()};
}

BatchStream Preparation::batches() const {
  return {corpus,
          {.batch_tokens = config.training.batch_tokens,
           .seed = config.seed,
           .sampling = config.tokenizer.sampling,
           .noise_share = config.training.noise_share}};
}

Preparation prepare(const Config& config, const std::optional<Checkpoint>& checkpoint, const Hardware& hardware) {
  // 1. The caller has parsed the file and its overrides into `config`.

  // 2. Merge it with the paused run's config or the base model's, by each key's policy.
  std::optional<SavedModel> base = checkpoint ? std::nullopt : open_base_model(config);
  Config merged = checkpoint ? resumed_config(config, read_model_config(config.output))
                  : base     ? fine_tuning_config(config, base->config)
                             : config;
  settle_languages(merged.data);
  // The folder may be renamed during the long scan, so it is read now.
  const std::optional<Tokenizers> saved = checkpoint ? std::optional(read_tokenizers(config.output)) : std::nullopt;

  // 3. Scan the corpus, and fit the defaults to it. A resumed run keeps those that were fitted at its start.
  const RawCorpus raw(merged.data);
  TestSet validation = validation_set(raw);
  const RunRecord record = starting_record(checkpoint, merged, raw, validation);
  const Config fitted = checkpoint ? merged : with_fitted_defaults(merged, facts_of_run(raw, hardware));

  // 4. Validate, tokenise, and record how long the sentences are. No setting changes from here on.
  validate_config(fitted, hardware.threads);
  const auto tokenizers = [&] {
    if (saved) return *saved;
    return tokenizers_for(base ? base->tokenizers : raw.tokenizers(fitted.tokenizer), fitted, raw);
  };
  Corpus corpus(raw, tokenizers(), hardware.threads);
  check_test_languages(fitted.data, corpus.tokenizers());
  const std::optional<int> base_length = base ? std::optional(base->config.trained_length) : std::nullopt;
  const int base_sentences = base ? base->config.trained_sentences : 0;
  auto weights = base ? std::make_unique<GrownWeights>(std::move(*base), corpus.tokenizers()) : nullptr;
  Config recorded =
      checkpoint ? fitted : with_lengths(fitted, corpus.facts(), base_length, weights ? weights->embedding_size() : 0);
  if (!checkpoint) recorded.trained_sentences = std::max(base_sentences, usual_sentences(raw));
  log_summary(raw, corpus, !fitted.training.init_from.empty());
  log_model(recorded, corpus.tokenizers().shape());

  // 5. Hand it over. The caller saves it, and gives each component its own part.
  Preparation prepared{recorded, std::move(corpus), std::move(validation), record, std::move(weights)};
  check_memory(prepared.workload(hardware), hardware.memory());
  return prepared;
}

int64_t step_limit(const TrainingConfig& training, int64_t batches_per_epoch) {
  const int64_t by_epochs = training.max_epochs * batches_per_epoch;
  if (by_epochs == 0 || training.max_steps == 0) return std::max(by_epochs, training.max_steps);
  return std::min(by_epochs, training.max_steps);
}

}  // namespace heed
