#include "nn/registry.hpp"

#include "nn/attention/attention.hpp"
#include "nn/attention/formula/formula_score.hpp"
#include "nn/attention/scores/additive.hpp"
#include "nn/attention/scores/bilinear.hpp"
#include "nn/attention/scores/cosine.hpp"
#include "nn/attention/scores/distance.hpp"
#include "nn/attention/scores/dot.hpp"
#include "nn/attention/scores/history.hpp"
#include "nn/attention/scores/linear.hpp"
#include "nn/attention/scores/minus.hpp"
#include "nn/attention/scores/multiway.hpp"
#include "nn/attention/scores/none.hpp"
#include "nn/attention/scores/product.hpp"
#include "nn/names.hpp"
#include "nn/relative_positions.hpp"

namespace heed {
namespace {

Registries built_in_kinds() {
  Registries kinds;

  kinds.scores.add<DotScore>("dot", "q . h");
  kinds.scores.add<ScaledDotScore>("scaled_dot", "q . h / sqrt(d)");
  kinds.scores.add<BilinearScore>("bilinear", "h' W q");
  kinds.scores.add<AdditiveScore>("additive", "v' tanh(W h + U q)");
  kinds.scores.add<AdditiveScore>("concat", "v' tanh(W [h; q]), the same function as additive");
  kinds.scores.add<ProductScore>("product", "v' tanh(W (h * q))");
  kinds.scores.add<MinusScore>("minus", "v' tanh(W (h - q))");
  kinds.scores.add<MultiwayMechanism>("multiway", "a learned mixture of concat, bilinear, product and minus");
  kinds.scores.add<NoScore>("none", "the mean of the h, with no attention");
  kinds.scores.add<DistanceScore>("distance", "-|q - h|^2 / sqrt(d)");
  kinds.scores.add<CosineScore>("cosine", "g (q . h) / (|q| |h|)");
  kinds.scores.add<LinearMechanism>("linear", "phi(q) . phi(h) over its sum, with phi = elu + 1 and no softmax");
  kinds.scores.add<CoverageMechanism>("coverage", "v' tanh(W h + U q + w (the earlier steps' weights on h))");
  kinds.scores.add<LocationMechanism>("location", "v' tanh(W h + U q + V (a convolution of the last step's weights))");
  kinds.scores.add<FormulaMechanism>("formula");

  kinds.normalizers.add<Softmax>("softmax");
  kinds.normalizers.add<SparseNormalizer<Entmax::sparsemax>>("sparsemax");
  kinds.normalizers.add<SparseNormalizer<Entmax::entmax15>>("entmax15");
  kinds.normalizers.add<SigmoidNormalizer>("sigmoid");

  kinds.positions.add<SinusoidalPositions>("sinusoidal");
  kinds.positions.add<LearnedPositions>("learned");
  kinds.positions.add<NoPositions>("none");
  kinds.positions.add<RotaryPositions>("rotary");
  kinds.positions.add<AlibiPositions>("alibi");
  kinds.positions.add<RelativePositions>("relative");

  kinds.norms.add<LayerNorm>("layer");
  kinds.norms.add<RmsNorm>("rms");

  kinds.feed_forwards.add<PlainFeedForward<Activation::relu>>("relu");
  kinds.feed_forwards.add<PlainFeedForward<Activation::gelu>>("gelu");
  kinds.feed_forwards.add<PlainFeedForward<Activation::swish>>("swish");
  kinds.feed_forwards.add<GatedFeedForward<Activation::swish>>("swiglu");
  kinds.feed_forwards.add<GatedFeedForward<Activation::gelu>>("geglu");
  kinds.feed_forwards.add<GatedFeedForward<Activation::gelu_tanh>>("geglu_tanh");

  return kinds;
}

template <typename Layer, typename Config>
std::vector<std::string_view> names_in(const Registry<Layer, Config>& registry) {
  std::vector<std::string_view> names;
  for (const auto& entry : registry.entries()) names.push_back(entry.name);
  return names;
}

}  // namespace

Registries& registries() {
  static Registries kinds = built_in_kinds();
  return kinds;
}

std::vector<ScoreName> score_names() {
  std::vector<ScoreName> names;
  for (const auto& entry : registries().scores.entries()) names.push_back({entry.name, entry.formula});
  return names;
}

ScoreTraits score_traits(const AttentionConfig& attention, const StackConfig& stack, int model_dim) {
  ParameterTable table;
  const ScoreConfig config = attention_shape(stack, model_dim).score_config(attention);
  return registries().scores.make(attention.score, ParameterScope(table), config)->traits();
}

// A score has a hidden layer if that layer's width changes its number of weights.
bool has_hidden_layer(const std::string& score) {
  const auto weights_with = [&](int hidden) {
    ParameterTable table;
    for (const auto& entry : registries().scores.entries()) {
      if (entry.name == score) entry.make(ParameterScope(table), {{.formula = "0"}, {1, 1}, /*dim=*/2, hidden});
    }
    return table.count();
  };
  return weights_with(2) != weights_with(4);
}

std::vector<std::string_view> position_names() {
  std::vector<std::string_view> names = names_in(registries().positions);
  names.emplace_back("rotary_encoder");
  return names;
}

std::vector<std::string_view> normalizer_names() { return names_in(registries().normalizers); }
std::vector<std::string_view> norm_names() { return names_in(registries().norms); }
std::vector<std::string_view> feed_forward_names() { return names_in(registries().feed_forwards); }

}  // namespace heed
