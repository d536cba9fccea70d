#include "config/schema.hpp"

#include "base/error.hpp"
#include "config/keys/section.hpp"

namespace heed {

std::vector<Key> keys_of(Config& config) {
  std::vector<Key> keys;
  const Section key{&keys, ""};
  key("output", &config.output, "The model folder to write. It is required.", policy::path_of(policy::training));
  // `heed compare` gives each seed a folder of its own inside that of the identity.
  key("seed", &config.seed, any_seed, "It decides the starting weights, the order of the data and what dropout drops.",
      policy::training.with(Resume::fixed).with(Identity::left_out));
  key("trained_length", &config.trained_length, count_from(0),
      "Training writes this: 99% of its source sentences had at most this many pieces. `heed translate` warns of far "
      "longer lines.",
      policy::training.with(Resume::recorded));
  key("trained_sentences", &config.trained_sentences, count_from(0),
      "Training writes this: 90% of its sources had at most this many sentences. `heed translate` splits a line that "
      "has more.",
      policy::training.with(Resume::recorded).with(Identity::left_out));
  data_keys(key / "data", config.data);
  tokenizer_keys(key / "tokenizer", config.tokenizer);
  model_keys(key / "model", config.model, config.tokenizer);
  training_keys(key / "training", config.training);
  decoding_keys(key / "decoding", config.decoding);
  text_keys(key / "text", config.text);
  return keys;
}

std::vector<Key> keys_of(CorpusConfig& corpus, const std::string& name) {
  std::vector<Key> keys;
  corpus_keys({&keys, name + "."}, corpus);
  return keys;
}

Config config_with_all_keys() {
  Config config;
  config.tokenizer.source = config.tokenizer.target = UnitConfig{};
  return config;
}

Key& Section::operator()(std::string_view name, Field field, const Range& range, std::string_view description,
                         const Policy& policy) const {
  expect(policy.exporting != Export::any_value || !std::holds_alternative<Choice>(field),
         "a choice must list the names that can be exported");
  keys->push_back({prefix + std::string(name), std::move(field), range, description, policy});
  return keys->back();
}

Key& Section::declared(std::string_view name) const {
  const auto found = std::ranges::find(*keys, prefix + std::string(name), &Key::name);
  expect(found != keys->end(), "a key is declared before it is given a default");
  return *found;
}

Choice one_of(std::string& field, std::vector<std::string_view> names) {
  return {std::move(names), [&field] { return field; }, [&field](std::string_view name) { field = name; }};
}

}  // namespace heed
