#include "base/error.hpp"
#include "config/config_file.hpp"
#include "config/model_checks.hpp"
#include "config/schema.hpp"

namespace heed {
namespace {

void check_values(const std::vector<Key>& keys) {
  for (const Key& key : keys) {
    if (!holds_accepted_value(key))
      refuse("{} is {}, and must be {}", key.name, value_as_json(key), accepted_values(key));
  }
}

void check_corpora(std::vector<CorpusConfig>& corpora, std::string_view key) {
  for (size_t i = 0; i < corpora.size(); ++i) {
    CorpusConfig& corpus = corpora[i];
    const std::string name = corpora.size() == 1 ? std::string(key) : fmt::format("{}.{}", key, i);
    check_values(keys_of(corpus, name));
    if (!corpus.file.empty() && !(corpus.source.empty() && corpus.target.empty())) {
      refuse(
          "{0} has `file` beside `source` or `target`: give one file of pairs, or two aligned files. "
          "To pick columns, set {0}.source_column and {0}.target_column",
          name);
    }
    if (corpus.file.empty() && (corpus.source.empty() || corpus.target.empty())) {
      refuse("{0}.{1} is missing: {0} needs both `source` and `target`, or one `file` of pairs", name,
             corpus.source.empty() ? "source" : "target");
    }
  }
}

bool has_subwords(const UnitConfig& units) {
  return !units.model.empty() || units.type == UnitType::bpe || units.type == UnitType::unigram;
}

void check_tokenizer(const TokenizerConfig& tokenizer, const ModelConfig& model) {
  if (tokenizer.sampling > 0 && !has_subwords(tokenizer.source.value_or(tokenizer.units)) &&
      !has_subwords(tokenizer.target.value_or(tokenizer.units))) {
    refuse("tokenizer.sampling needs bpe or unigram units: char and word units cut a text in only one way");
  }
  if (model.shares_input_table() && !tokenizer.shared()) {
    refuse(
        "model.tie_embeddings joins the source's table to the target's, which needs one vocabulary, but "
        "tokenizer.source and tokenizer.target are "
        "separate: use `target` or `none`");
  }
}

}  // namespace

void check_config(const Config& config) {
  Config copy = config;
  const std::vector<Key> keys = keys_of(copy);
  check_values(keys);
  for (const Key& key : keys) {
    if (const auto* corpora = std::get_if<std::vector<CorpusConfig>*>(&key.field)) check_corpora(**corpora, key.name);
  }
  check_tokenizer(config.tokenizer, config.model);
  check_model(config.model);
  if (config.training.adapter_rank > 0 && config.training.init_from.empty()) {
    refuse(
        "training.adapter_rank needs a trained model to adapt: name one in training.init_from, or set the rank to 0");
  }
}

}  // namespace heed
