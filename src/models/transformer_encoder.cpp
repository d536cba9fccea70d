#include "models/encoder.hpp"
#include "nn/attention/attention.hpp"
#include "nn/registry.hpp"
#include "nn/residual.hpp"
#include "nn/token_shift.hpp"

namespace heed {
namespace {

/// Each layer is self-attention and then a feed-forward layer, both from [T, D] to [T, D] (Vaswani et al. 2017).
class TransformerEncoder final : public Encoder {
 public:
  TransformerEncoder(const ParameterScope& scope, const LayerConfig& config)
      : positions_(registries().positions.make(config.model.encoder_positions(), scope, config)),
        residuals_(scope, config),
        shape_(attention_shape(config.stack, config.model.dim)),
        radius_(config.stack.self_attention.radius),
        shifts_(config.stack.token_shift) {
    for (int i = 0; i < config.stack.layers; ++i) {
      const ParameterScope layer = scope.layer(i);
      layers_.push_back({{layer / "self", shape_, config.stack.self_attention},
                         registries().feed_forwards.make(config.stack.activation, layer / "ffn", config)});
      for (const char* norm : {"self_norm", "ffn_norm"}) residuals_.add_sublayer(layer / norm, config);
    }
  }

  Var encode(Context& context, const Var& embedded, const Tokens& source) const override {
    const SequenceMask sentences{source.offsets, source.offsets, /*causal=*/false, radius_};
    SelfAttentionPass pass(context, {sentences, shape_.heads, source.observer, source.keys}, *positions_,
                           positions_within(context, source.offsets));
    ResidualStack::Stream x(context, residuals_, positions_->embed(context, embedded, pass.positions), source.keys);
    const TokenShift shift = shifts_ ? TokenShift::within(context, source.offsets, /*causal=*/false) : TokenShift();
    for (const Layer& layer : layers_) {
      x.add(layer.self(context, x.top(), pass));
      x.add((*layer.feed_forward)(context, shift(context, x.top())));
    }
    return x.top();
  }

 private:
  struct Layer {
    SelfAttention self;
    std::unique_ptr<FeedForward> feed_forward;
  };

  std::unique_ptr<PositionScheme> positions_;
  ResidualStack residuals_;
  AttentionShape shape_;
  int radius_;
  bool shifts_;
  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<Encoder> make_transformer_encoder(const ParameterScope& scope, const ModelConfig& config) {
  return std::make_unique<TransformerEncoder>(scope, LayerConfig{config, config.encoder, /*causal=*/false});
}

}  // namespace heed
