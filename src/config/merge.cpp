#include "base/error.hpp"
#include "base/log.hpp"
#include "config/config_file.hpp"
#include "config/schema.hpp"

namespace heed {

std::vector<ConfigDifference> config_differences(const Config& before, const Config& after, std::string_view prefix) {
  Config old_config = before;
  Config new_config = after;
  const std::vector<Key> old_keys = keys_of(old_config);
  const std::vector<Key> new_keys = keys_of(new_config);
  std::vector<ConfigDifference> differences;
  for (const Key& key : new_keys) {
    const Key* old_key = find_key(old_keys, key.name);
    ConfigDifference both{key.name, old_key != nullptr ? value_as_json(*old_key) : "null", value_as_json(key)};
    if (key.use.holds && both.before != both.after) differences.push_back(std::move(both));
  }
  for (const Key& key : old_keys) {
    if (find_key(new_keys, key.name) == nullptr) differences.push_back({key.name, value_as_json(key), "null"});
  }
  std::erase_if(differences, [&](const ConfigDifference& difference) { return !difference.key.starts_with(prefix); });
  return differences;
}

bool is_training_noise(std::string_view key) {
  return key == "model.dropout" || key == "model.word_dropout" || key == "tokenizer.sampling";
}

void adopt_defaults(Config& config, const Config& from, std::string_view prefix) {
  Config source = from;
  const std::vector<Key> source_keys = keys_of(source);
  for (const Key& key : keys_of(config)) {
    const Key* source_key = find_key(source_keys, key.name);
    if (source_key != nullptr && key.name.starts_with(prefix) && !config.given.contains(key.name)) {
      copy_value(*source_key, key);
    }
  }
}

void check_model_overrides(const Config& saved, const Config& overridden, const Path& folder) {
  for (const auto& [key, was, asked] : config_differences(saved, overridden)) {
    if (!key.starts_with("model.") && !key.starts_with("tokenizer.")) continue;
    refuse("--set cannot change {} of a trained model: {} was trained with {}", key, folder.string(), was);
  }
}

void adopt_usage_keys(Config& config, Config given) {
  const std::vector<Key> given_keys = keys_of(given);
  for (const Key& key : keys_of(config)) {
    const bool is_free = key.name.starts_with("data.") || key.name.starts_with("decoding.");
    if (is_free && given.given.contains(key.name)) copy_value(*find_key(given_keys, key.name), key);
  }
  check_config(config);
}

void inherit_model(Config& config, const Config& base) {
  const std::string origin = config.training.init_from.string();
  for (const char* prefix : {"model.", "decoding.", "data.source_language", "data.target_language"}) {
    adopt_defaults(config, base, prefix);
  }
  for (const auto& [key, was, asked] : config_differences(base, config, "model.")) {
    if (is_training_noise(key)) continue;
    refuse(
        "{} is {}, but the model in training.init_from ({}) has {}. Fine-tuning keeps the architecture: remove "
        "that key",
        key, asked, origin, was);
  }
  for (const ConfigDifference& difference : config_differences(base, config, "tokenizer.")) {
    if (config.given.contains(difference.key) && !is_training_noise(difference.key)) {
      log::warn("{} has no effect: fine-tuning keeps the tokenizer of {}", difference.key, origin);
    }
  }

  const ModelConfig asked = config.model;
  const float sampling = config.tokenizer.sampling;
  config.model = base.model;
  config.model.dropout = asked.dropout;
  config.model.word_dropout = asked.word_dropout;
  config.tokenizer = base.tokenizer;
  config.tokenizer.sampling = sampling;
  // Counted as given, so that training fits none of them to the new corpus.
  for (const Key& key : keys_of(config)) {
    const bool is_fixed = key.name.starts_with("model.") || key.name.starts_with("tokenizer.");
    if (is_fixed && !is_training_noise(key.name)) config.given.insert(key.name);
  }
  check_config(config);
}

}  // namespace heed
