#include "models/decoder.hpp"
#include "models/transformer_parts.hpp"
#include "nn/attention/window.hpp"
#include "nn/positions.hpp"
#include "nn/residual.hpp"

namespace heed {
namespace {

class TransformerDecoder final : public Decoder {
 public:
  TransformerDecoder(const ParameterScope& scope, const ModelConfig& config)
      : positions_(scope, config.positions, config.dim, config.max_positions),
        residuals_(scope, config.dim, config.norm, config.norm_epsilon, config.dropout),
        radius_(config.decoder.self_attention.radius),
        shifts_(config.decoder.token_shift) {
    const DecoderConfig& own = config.decoder;
    for (int i = 0; i < own.layers; ++i) {
      const ParameterScope layer = scope.layer(i);
      layers_.push_back({{layer / "self", self_attention_shape(config.dim, own)},
                         {layer / "cross", {config.dim, own.heads, own.attention.score, own.attention.dim}, true},
                         {layer / "ffn", config.dim, own}});
      for (const char* norm : {"self_norm", "cross_norm", "ffn_norm"}) residuals_.add_sublayer(layer / norm);
    }
  }

  Var forward(Context& context, const Var& embedded, const Tokens& target, const EncodedSource& source) const override {
    AttentionMask own(SequenceMask{target.offsets, target.offsets, true, radius_}, target.observer);
    AttentionMask across(SequenceMask{target.offsets, source.offsets}, source.observer);
    ResidualStack::Stream x(context, residuals_, positions_.add_within(context, embedded, target.offsets), target.keys);
    const TokenShift shift = shifts_ ? TokenShift::within(context, target.offsets, /*causal=*/true) : TokenShift();
    for (const Layer& layer : layers_) {
      layer.run(context, x, own, across, layer.cross.prepare_kv(context, source.vectors), shift, nullptr);
    }
    return x.top();
  }

  std::unique_ptr<DecoderState> start(Context& context, const EncodedSource& source, int expected_rows) const override {
    return std::make_unique<State>(context, *this, source, expected_rows);
  }

 private:
  /// What a layer keeps from one decoding step to the next.
  struct LayerCache {
    KVCache attention;
    Var feed_forward_input;
  };

  struct Layer {
    SelfAttention self;
    CrossAttention cross;
    FeedForward feed_forward;

    void run(Context& context, ResidualStack::Stream& x, AttentionMask& own, AttentionMask& across,
             const KeyValues& source, const TokenShift& shift, LayerCache* cache) const {
      x.add(self(context, x.top(), own, cache != nullptr ? &cache->attention : nullptr));
      x.add(cross(context, x.top(), source, across));
      x.add(feed_forward(context, shift(context, x.top(), cache != nullptr ? &cache->feed_forward_input : nullptr)));
    }
  };

  class State final : public DecoderState {
   public:
    State(Context& context, const TransformerDecoder& decoder, const EncodedSource& source, int expected_rows)
        : decoder_(&decoder),
          source_offsets_(source.offsets),
          cache_index_(decoder.radius_, expected_rows),
          caches_(decoder.layers_.size(), LayerCache{KVCache(cache_index_)}) {
      for (const Layer& layer : decoder.layers_) sources_.push_back(layer.cross.prepare_kv(context, source.vectors));
    }

    Var step(Context& context, const Var& embedded, const StepRows& rows) override {
      AttentionMask own(SparseMask{cache_index_.extend(context, rows.parents)}, nullptr);
      AttentionMask across(SparseMask{whole_sentences(context, source_offsets_, rows.sentences)}, nullptr);
      ResidualStack::Stream x(context, decoder_->residuals_,
                              decoder_->positions_.add_one(context, embedded, rows.position), {});
      const TokenShift shift =
          decoder_->shifts_ ? TokenShift::stepwise(context, rows.parents, rows.position == 0) : TokenShift();
      for (size_t i = 0; i < caches_.size(); ++i)
        decoder_->layers_[i].run(context, x, own, across, sources_[i], shift, &caches_[i]);
      return x.top();
    }

   private:
    const TransformerDecoder* decoder_;
    Indices source_offsets_;
    std::vector<KeyValues> sources_;
    KVCacheIndex cache_index_;
    std::vector<LayerCache> caches_;
  };

  Positions positions_;
  ResidualStack residuals_;
  int radius_;
  bool shifts_;
  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<Decoder> make_transformer_decoder(const ParameterScope& scope, const ModelConfig& config) {
  return std::make_unique<TransformerDecoder>(scope, config);
}

}  // namespace heed
