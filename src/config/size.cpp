#include "config/size.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/shape.hpp"

namespace heed {
namespace {

struct Size {
  int dim;
  /// Of each stack that is no RNN.
  int layers;
};

constexpr std::array<Size, 10> sizes{
    {{96, 2}, {128, 2}, {128, 3}, {128, 4}, {160, 4}, {192, 4}, {256, 4}, {256, 6}, {384, 6}, {512, 6}}};

// Both count the layers' weights, and target tokens.
constexpr double least_trained_tokens_a_weight = 8;
constexpr double most_weights_a_corpus_token = 5;

bool shape_is_given(const Config& config) {
  const auto is_of_shape = [](const std::string& key) {
    constexpr std::array endings{".dim", ".layers", ".heads", ".ffn_dim"};
    return std::ranges::any_of(endings, [&](const char* ending) { return key.ends_with(ending); });
  };
  // A frozen parameter's name may hold its layer's number.
  return std::ranges::any_of(config.given, is_of_shape) || !config.training.freeze.empty();
}

ModelConfig resized(ModelConfig model, Size size) {
  model.dim = size.dim;
  model.encoder.ffn_dim = model.decoder.ffn_dim = 2 * size.dim;
  if (model.encoder.type != EncoderType::rnn) model.encoder.layers = size.layers;
  if (model.decoder.type != DecoderType::rnn) model.decoder.layers = size.layers;
  return model;
}

double layer_weights(const ModelConfig& model) {
  return static_cast<double>(parameters_of(model, {.source_size = 1, .target_size = 1}).count());
}

}  // namespace

void fit_vocabulary(Config& config, const CorpusSize& corpus) {
  UnitConfig& units = config.tokenizer.units;
  const bool learns_subwords = units.model.empty() && (units.type == UnitType::bpe || units.type == UnitType::unigram);
  if (config.given.contains("tokenizer.size") || !config.tokenizer.shared() || !learns_subwords) return;
  const double subwords = std::min(300 * std::pow(tokens_an_epoch(config, corpus), 0.25), 32'000.0);
  units.size = 1000 * static_cast<int>(std::ceil((static_cast<double>(corpus.alphabet) + subwords) / 1000));
}

void fit_size(Config& config, const CorpusSize& corpus, int threads) {
  if (config.training.max_minutes == 0 || shape_is_given(config)) return;
  config.model = resized(config.model, sizes[0]);
  Config larger = config;
  for (const Size size : sizes) {
    larger.model = resized(larger.model, size);
    const double most_weights = std::min(expected_tokens(larger, corpus, threads) / least_trained_tokens_a_weight,
                                         tokens_an_epoch(larger, corpus) * most_weights_a_corpus_token);
    if (layer_weights(larger.model) > most_weights) return;
    config.model = larger.model;
  }
}

void keep_size(Config& config) {
  // Fine-tuning keeps the size anyway, and would refuse a given width that is not its model's.
  if (config.training.init_from.empty()) config.given.insert("model.dim");
}

}  // namespace heed
