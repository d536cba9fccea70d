#include "models/decoder.hpp"
#include "models/transformer_parts.hpp"
#include "nn/positions.hpp"
#include "nn/residual.hpp"
#include "nn/window.hpp"

namespace heed {
namespace {

class TransformerDecoder final : public Decoder {
 public:
  TransformerDecoder(const ParameterScope& scope, const ModelConfig& config)
      : positions_(scope, config.positions, config.dim, config.max_positions),
        residuals_(scope, config.dim, config.norm, config.norm_epsilon, config.dropout),
        radius_(config.decoder.self_attention.radius) {
    const DecoderConfig& own = config.decoder;
    for (int i = 0; i < own.layers; ++i) {
      const ParameterScope layer = scope.layer(i);
      layers_.push_back({{layer / "self", self_attention_shape(config.dim, own)},
                         {layer / "cross", {config.dim, own.heads, own.attention.score, own.attention.dim}, true},
                         {layer / "ffn", config.dim, own}});
      for (const char* norm : {"self_norm", "cross_norm", "ffn_norm"}) residuals_.add_sublayer(layer / norm);
    }
  }

  Var force(Context& context, const Var& embedded, const Tokens& target, const EncodedSource& source) const override {
    Sight own(SegmentList{target.offsets, target.offsets, true, radius_}, target.observer);
    Sight across(SegmentList{target.offsets, source.offsets}, source.observer);
    ResidualStack::Stream x(context, residuals_, positions_.add_within(context, embedded, target.offsets), target.keys);
    for (const Layer& layer : layers_) {
      layer.run(context, x, own, nullptr, across, layer.cross.remember(context, source.vectors));
    }
    return x.top();
  }

  std::unique_ptr<DecoderState> start(Context& context, const EncodedSource& source, int expected_rows) const override {
    return std::make_unique<State>(context, *this, source, expected_rows);
  }

 private:
  struct Layer {
    SelfAttention self;
    SourceAttention cross;
    FeedForward feed_forward;

    void run(Context& context, ResidualStack::Stream& x, Sight& own, MemoryCache* cache, Sight& across,
             const Memory& source) const {
      x.add(self(context, x.top(), own, cache));
      x.add(cross(context, x.top(), source, across));
      x.add(feed_forward(context, x.top()));
    }
  };

  class State final : public DecoderState {
   public:
    State(Context& context, const TransformerDecoder& decoder, const EncodedSource& source, int expected_rows)
        : decoder_(&decoder),
          source_offsets_(source.offsets),
          histories_(decoder.radius_, expected_rows),
          caches_(decoder.layers_.size(), MemoryCache(histories_)) {
      for (const Layer& layer : decoder.layers_) sources_.push_back(layer.cross.remember(context, source.vectors));
    }

    Var step(Context& context, const Var& embedded, const StepRows& rows) override {
      Sight own(Focus{histories_.extend(context, rows.parents)}, nullptr);
      Sight across(Focus{whole_sentences(context, source_offsets_, rows.sentences)}, nullptr);
      ResidualStack::Stream x(context, decoder_->residuals_,
                              decoder_->positions_.add_one(context, embedded, rows.position), {});
      for (size_t i = 0; i < caches_.size(); ++i)
        decoder_->layers_[i].run(context, x, own, &caches_[i], across, sources_[i]);
      return x.top();
    }

   private:
    const TransformerDecoder* decoder_;
    Indices source_offsets_;
    std::vector<Memory> sources_;
    Histories histories_;
    std::vector<MemoryCache> caches_;
  };

  Positions positions_;
  ResidualStack residuals_;
  int radius_;
  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<Decoder> make_transformer_decoder(const ParameterScope& scope, const ModelConfig& config) {
  return std::make_unique<TransformerDecoder>(scope, config);
}

}  // namespace heed
