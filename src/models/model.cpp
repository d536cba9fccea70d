#include "models/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "autodiff/ops/general.hpp"
#include "autodiff/ops/layers.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/random.hpp"

namespace heed {
namespace {

std::unique_ptr<Encoder> make_encoder(const ParameterScope& scope, const ModelConfig& config) {
  if (config.encoder.type == EncoderType::transformer) return make_transformer_encoder(scope, config);
  return config.encoder.type == EncoderType::rnn ? make_rnn_encoder(scope, config) : make_cnn_encoder(scope, config);
}

std::unique_ptr<Decoder> make_decoder(const ParameterScope& scope, const ModelConfig& config) {
  return config.decoder.type == DecoderType::rnn ? make_rnn_decoder(scope, config)
                                                 : make_transformer_decoder(scope, config);
}

/// While dropout is on, makes a share of the ids negative, which embed as zeros. See Sennrich, Haddow and Birch 2016.
Indices drop_words(Context& context, const Indices& ids, const Dropout& where, const Indices& keys) {
  if (!context.dropout_key || where.rate == 0) return ids;
  const uint64_t key = mix(*context.dropout_key, where.site);
  List<int> kept = context.list<int>(ids.size());
  std::transform(ids.begin(), ids.end(), keys.begin(), kept.begin(), [&](int id, int token_key) {
    return Random(mix(key, static_cast<uint32_t>(token_key))).uniform() < where.rate ? -1 : id;
  });
  return context.indices(std::move(kept));
}

}  // namespace

Model::Model(const ModelConfig& config, const VocabularyShape& vocabulary) : config_(config), vocabulary_(vocabulary) {
  const ParameterScope root(parameters_);
  const auto table = [&](const char* name, int words) {
    const float spread = 1 / std::sqrt(static_cast<float>(config.dim));
    return root.add(name, words, config.dim, ParameterKind::embedding, {.spread = spread});
  };
  if (config.shares_input_table()) {
    expect(vocabulary.source_size == vocabulary.target_size, "tying all embeddings needs one vocabulary");
    source_embedding_ = target_embedding_ = table("embedding", vocabulary.target_size);
  } else {
    source_embedding_ = table("source_embedding", vocabulary.source_size);
    target_embedding_ = table("target_embedding", vocabulary.target_size);
  }
  output_weight_ = config.has_output_table() ? table("output.weight", vocabulary.target_size) : target_embedding_;
  output_bias_ = root.add("output.bias", 1, vocabulary.target_size, ParameterKind::vector, {});
  encoder_ = make_encoder(root / "encoder", config);
  decoder_ = make_decoder(root / "decoder", config);
}

Var Model::embed_with(Context& context, Parameter table, const Indices& ids) const {
  const Var rows = embed(context, table, ids);
  return config_.scale_embeddings ? scale(context, rows, std::sqrt(static_cast<float>(config_.dim))) : rows;
}

Var Model::scaled_output(Context& context, const Var& hidden) const {
  return config_.scale_outputs ? scale(context, hidden, 1 / std::sqrt(static_cast<float>(config_.dim))) : hidden;
}

EncodedSource Model::encode(Context& context, const Tokens& source) const {
  const Indices ids = drop_words(context, source.ids, {config_.word_dropout, hash("source words")}, source.keys);
  return {encoder_->encode(context, embed_with(context, source_embedding_, ids), source), source.offsets};
}

Var Model::forward(Context& context, const EncodedSource& source, const Tokens& target) const {
  const auto decode = [&](const Indices& inputs) {
    const Indices ids = drop_words(context, inputs, {config_.word_dropout, hash("target words")}, target.keys);
    return scaled_output(context,
                         decoder_->forward(context, embed_with(context, target_embedding_, ids), target, source));
  };
  List<int> previous = context.list<int>(target.ids.size());
  if (vocabulary_.starts_with_tag) {
    // The decoder reads the target as it is, so each token is predicted in the row before. The tag takes the last row.
    std::iota(previous.begin(), previous.end(), -1);
    for (int s = 0; s < target.sentence_count(); ++s) previous[target.offsets[s]] = target.offsets[s + 1] - 1;
    return gather(context, decode(target.ids), context.indices(std::move(previous)));
  }
  std::copy(target.ids.begin(), target.ids.end() - 1, previous.begin() + 1);
  for (int s = 0; s < target.sentence_count(); ++s) previous[target.offsets[s]] = vocabulary_.start;
  return decode(context.indices(std::move(previous)));
}

void Model::add_loss(Context& context, const Batch& batch, std::span<const int> chosen, float smoothing,
                     const View& total, const OutputSample* sample) const {
  const Tokens target(context, batch.target, chosen);
  const Var hidden = forward(context, encode(context, Tokens(context, batch.source, chosen)), target);
  const Var& weight = context[output_weight_];
  const Var& bias = context[output_bias_];
  if (sample == nullptr) return output_loss(context, hidden, weight, bias, target.ids, smoothing, total);

  const Indices pieces = context.indices(sample->pieces());
  List<int> places = context.list<int>(target.ids.size());
  std::transform(target.ids.begin(), target.ids.end(), places.begin(), [&](int id) { return sample->place_of(id); });
  const Var own_bias = reshape(context, gather(context, reshape(context, bias, 1), pieces), pieces.count());
  const Var log_weights = context.variable(context.upload(sample->log_weights(), pieces.count()));
  const Var sampled_bias = add(context, own_bias, log_weights);
  const Var sampled_weight = gather(context, weight, pieces);
  output_loss(context, hidden, sampled_weight, sampled_bias, context.indices(std::move(places)), smoothing, total);
}

Var Model::logits(Context& context, const Var& hidden) const {
  return linear(context, hidden, output_weight_, output_bias_);
}

void Model::top_k(Context& context, const Var& hidden, const TopK& out) const {
  const Packed& weights = context.weight(output_weight_).packed;
  expect(static_cast<bool>(weights), "top_k: needs packed weights");
  context.run("output layer and top k")->top_k(hidden.value, weights, context[output_bias_].value, out);
}

Decoding::Decoding(Context& context, const Model& model, const Sequences& sources, int width)
    : context_(&context), model_(&model), sentences_(context.counting(sources.count())) {
  // A beam's hypotheses share most of their tokens. The caches grow if this guess is short.
  const int expected_rows = std::min(width, 2) * (sources.token_count() + sources.token_count() / 8);
  state_ = model.decoder_->start(context, model.encode(context, Tokens(context, sources, sentences_)), expected_rows);
}

Var Decoding::step(std::span<const Extension> extensions) {
  Context& context = *context_;
  const auto column = [&](const auto& field) {
    List<int> values = context.list<int>(extensions.size());
    std::transform(extensions.begin(), extensions.end(), values.begin(), field);
    return context.indices(std::move(values));
  };
  const Indices tokens = column([](const Extension& each) { return each.token; });
  const Indices parents = column([](const Extension& each) { return each.parent; });
  sentences_ = column([&](const Extension& each) { return sentences_[each.parent]; });
  const Var embedded = model_->embed_with(context, model_->target_embedding_, tokens);
  return model_->scaled_output(context, state_->step(context, embedded, {parents, sentences_, position_++}));
}

}  // namespace heed
