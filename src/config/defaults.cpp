#include "config/defaults.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include "base/error.hpp"
#include "config/config_file.hpp"
#include "config/schema.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

void set_default(const Key& key, double number) {
  std::visit(
      [&]<typename Target>(const Target& field) {
        using Value = std::remove_pointer_t<Target>;
        expect(std::is_arithmetic_v<Value>, "a rule that gives a number belongs to a key that takes one");
        if constexpr (std::is_arithmetic_v<Value>) *field = static_cast<Value>(number);
      },
      key.field);
}

void set_default(const Key& key, std::string_view name) {
  const auto& choice = std::get<Choice>(key.field);
  expect(std::ranges::count(choice.names, name) > 0, "a rule gives one of its key's names");
  choice.set(name);
}

bool is_left_to_rules(const Key& key, const Config& config, Stage stage) {
  const bool is_inherited = !config.training.init_from.empty() && key.policy.fine_tune != FineTune::own;
  if (is_inherited && stage != Stage::architecture) return false;
  // A limit that is given as 0 is still not set, so its rule must be asked.
  return !config.given.contains(key.name) || key.policy.role == Role::budget;
}

void run_rules(Config& config, Stage stage, const RunFacts& run) {
  for (const Key& key : keys_of(config)) {
    if (!is_left_to_rules(key, config, stage)) continue;
    const auto apply = [&](const auto& function) {
      if (const auto value = function(config, run)) set_default(key, *value);
    };
    for (const DefaultRule& rule : key.rules) {
      if (rule.stage == stage) std::visit(apply, rule.value);
    }
  }
}

constexpr std::array<ModelSize, 10> size_ladder{
    {{96, 2}, {128, 2}, {128, 3}, {128, 4}, {160, 4}, {192, 4}, {256, 4}, {256, 6}, {384, 6}, {512, 6}}};

// Both ratios count target tokens, and the weights of the layers without the embeddings.
constexpr double least_trained_tokens_a_weight = 8;
constexpr double most_weights_a_corpus_token = 5;

bool size_is_given(Config config) {
  const auto is_given_size = [&](const Key& key) {
    return key.policy.role == Role::size && config.given.contains(key.name);
  };
  const auto names_layers = [](const ConfigDifference& set) { return set.policy.role == Role::names_layers; };
  return std::ranges::any_of(keys_of(config), is_given_size) ||
         std::ranges::any_of(config_differences(Config(), config), names_layers);
}

Config resized(Config config, const ModelSize& size) {
  ModelConfig& model = config.model;
  model.dim = size.dim;
  model.encoder.ffn_dim = model.decoder.ffn_dim = size.ffn_dim;
  if (model.encoder.type != EncoderType::rnn) model.encoder.layers = size.layers;
  if (model.decoder.type != DecoderType::rnn) model.decoder.layers = size.layers;
  return config;
}

bool can_be_trained(const Config& config, const RunFacts& run) {
  const auto weights = static_cast<double>(parameters_of(config.model, {.source_size = 1, .target_size = 1}).count());
  return weights <= std::min(expected_tokens(config, run) / least_trained_tokens_a_weight,
                             tokens_an_epoch(config, run.corpus) * most_weights_a_corpus_token);
}

}  // namespace

void apply_architecture_defaults(Config& config) { run_rules(config, Stage::architecture, {}); }

Config with_fitted_defaults(Config config, const RunFacts& run) {
  for (const Stage stage : {Stage::before_size, Stage::size, Stage::after_size}) run_rules(config, stage, run);
  return config;
}

Config with_tokenised_defaults(Config config, const RunFacts& run) {
  run_rules(config, Stage::tokenised, run);
  return config;
}

float log_ramp(double x, double from, double to, double low, double high) {
  const double share = std::clamp(std::log(x / from) / std::log(to / from), 0.0, 1.0);
  return static_cast<float>(std::round(100 * (low + share * (high - low))) / 100);
}

std::optional<ModelSize> fitted_size(const Config& config, const RunFacts& run) {
  if (config.training.max_minutes == 0 || size_is_given(config)) return {};
  ModelSize largest = size_ladder.front();
  for (const ModelSize& size : size_ladder) {
    if (!can_be_trained(resized(config, size), run)) break;
    largest = size;
  }
  return largest;
}

void keep_architecture(Config& config) {
  // Fine-tuning keeps it anyway, and would refuse a given value that is not its model's.
  if (config.training.init_from.empty()) config.given.insert({"model.dim", "model.positions"});
}

}  // namespace heed
