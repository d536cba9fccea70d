#include "models/encoder.hpp"
#include "models/transformer_parts.hpp"
#include "nn/positions.hpp"
#include "nn/residual.hpp"

namespace heed {
namespace {

class TransformerEncoder final : public Encoder {
 public:
  TransformerEncoder(const ParameterScope& scope, const ModelConfig& config)
      : positions_(scope, config.positions, config.dim, config.max_positions),
        residuals_(scope, config.dim, config.norm, config.norm_epsilon, config.dropout),
        radius_(config.encoder.self_attention.radius),
        shifts_(config.encoder.token_shift) {
    for (int i = 0; i < config.encoder.layers; ++i) {
      const ParameterScope layer = scope.layer(i);
      layers_.push_back({{layer / "self", self_attention_shape(config.dim, config.encoder)},
                         {layer / "ffn", config.dim, config.encoder}});
      residuals_.add_sublayer(layer / "self_norm");
      residuals_.add_sublayer(layer / "ffn_norm");
    }
  }

  Var encode(Context& context, const Var& embedded, const Tokens& source) const override {
    AttentionMask mask(SequenceMask{source.offsets, source.offsets, false, radius_}, source.observer);
    ResidualStack::Stream x(context, residuals_, positions_.add_within(context, embedded, source.offsets), source.keys);
    const TokenShift shift = shifts_ ? TokenShift::within(context, source.offsets, /*causal=*/false) : TokenShift();
    for (const Layer& layer : layers_) {
      x.add(layer.self(context, x.top(), mask));
      x.add(layer.feed_forward(context, shift(context, x.top())));
    }
    return x.top();
  }

 private:
  struct Layer {
    SelfAttention self;
    FeedForward feed_forward;
  };

  Positions positions_;
  ResidualStack residuals_;
  int radius_;
  bool shifts_;
  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<Encoder> make_transformer_encoder(const ParameterScope& scope, const ModelConfig& config) {
  return std::make_unique<TransformerEncoder>(scope, config);
}

}  // namespace heed
