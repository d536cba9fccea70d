#include "models/decoder.hpp"
#include "nn/attention/attention.hpp"
#include "nn/attention/window.hpp"
#include "nn/registry.hpp"
#include "nn/residual.hpp"
#include "nn/token_shift.hpp"

namespace heed {
namespace {

/// Each layer is causal self-attention, attention over the source, and a feed-forward layer, all from [T, D] to [T, D]
/// (Vaswani et al. 2017). Layer::run() serves both training and decoding.
class TransformerDecoder final : public Decoder {
 public:
  TransformerDecoder(const ParameterScope& scope, const LayerConfig& config)
      : positions_(registries().positions.make(config.model.decoder_positions(), scope, config)),
        residuals_(scope, config),
        shape_(attention_shape(config.stack, config.model.dim)),
        radius_(config.stack.self_attention.radius),
        shifts_(config.stack.token_shift) {
    for (int i = 0; i < config.stack.layers; ++i) {
      const ParameterScope layer = scope.layer(i);
      layers_.push_back({{layer / "self", shape_, config.stack.self_attention},
                         {layer / "cross", shape_, config.model.decoder.attention, /*projected=*/true},
                         registries().feed_forwards.make(config.stack.activation, layer / "ffn", config)});
      for (const char* norm : {"self_norm", "cross_norm", "ffn_norm"}) residuals_.add_sublayer(layer / norm, config);
    }
  }

  Var forward(Context& context, const Var& embedded, const Tokens& target, const EncodedSource& source) const override {
    const SequenceMask sentences{target.offsets, target.offsets, /*causal=*/true, radius_};
    SelfAttentionPass own(context, {sentences, shape_.heads, target.observer, target.keys}, *positions_,
                          positions_within(context, target.offsets));
    AttentionMask across(SequenceMask{target.offsets, source.offsets}, shape_.heads, source.observer, target.keys);
    ResidualStack::Stream x(context, residuals_, positions_->embed(context, embedded, own.positions), target.keys);
    const TokenShift shift = shifts_ ? TokenShift::within(context, target.offsets, /*causal=*/true) : TokenShift();
    for (const Layer& layer : layers_) {
      layer.run(context, x, own, across, layer.cross.prepare_kv(context, source.vectors, source.offsets), shift,
                nullptr);
    }
    return x.top();
  }

  std::unique_ptr<DecoderState> start(Context& context, const EncodedSource& source, int expected_rows) const override {
    return std::make_unique<State>(context, *this, source, expected_rows);
  }

 private:
  /// A layer keeps this from one decoding step to the next.
  struct LayerCache {
    KVCache attention;
    Var feed_forward_input;
  };

  struct Layer {
    SelfAttention self;
    CrossAttention cross;
    std::unique_ptr<FeedForward> feed_forward;

    void run(Context& context, ResidualStack::Stream& x, SelfAttentionPass& own, AttentionMask& across,
             const KeyValues& source, const TokenShift& shift, LayerCache* cache) const {
      x.add(self(context, x.top(), own, cache != nullptr ? &cache->attention : nullptr));
      x.add(cross(context, x.top(), source, across));
      x.add((*feed_forward)(context, shift(context, x.top(), cache != nullptr ? &cache->feed_forward_input : nullptr)));
    }
  };

  class State final : public DecoderState {
   public:
    State(Context& context, const TransformerDecoder& decoder, const EncodedSource& source, int expected_rows)
        : decoder_(&decoder),
          source_offsets_(source.offsets),
          cache_index_(decoder.radius_, expected_rows, decoder.radius_ == 0 && decoder.layers_[0].self.is_linear()),
          caches_(decoder.layers_.size(), LayerCache{KVCache(cache_index_)}) {
      for (const Layer& layer : decoder.layers_) {
        sources_.push_back(layer.cross.prepare_kv(context, source.vectors, source.offsets));
      }
    }

    Var step(Context& context, const Var& embedded, const StepRows& rows) override {
      const TransformerDecoder& d = *decoder_;
      List<int> positions = context.list<int>();
      positions.assign(embedded.rows(), rows.position);
      const MaskStep so_far{.position = rows.position, .seen = cache_index_.extend(context, rows.parents)};
      SelfAttentionPass own(context, {so_far, d.shape_.heads, nullptr}, *d.positions_,
                            context.indices(std::move(positions)));
      AttentionMask across(MaskStep{rows.position, source_offsets_, rows.sentences}, d.shape_.heads, nullptr);
      ResidualStack::Stream x(context, d.residuals_, d.positions_->embed(context, embedded, own.positions), {});
      const TokenShift shift =
          d.shifts_ ? TokenShift::stepwise(context, rows.parents, rows.position == 0) : TokenShift();
      for (size_t i = 0; i < caches_.size(); ++i) {
        d.layers_[i].run(context, x, own, across, sources_[i], shift, &caches_[i]);
      }
      return x.top();
    }

   private:
    const TransformerDecoder* decoder_;
    Indices source_offsets_;
    std::vector<KeyValues> sources_;
    KVCacheIndex cache_index_;
    std::vector<LayerCache> caches_;
  };

  std::unique_ptr<PositionScheme> positions_;
  ResidualStack residuals_;
  AttentionShape shape_;
  int radius_;
  bool shifts_;
  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<Decoder> make_transformer_decoder(const ParameterScope& scope, const ModelConfig& config) {
  return std::make_unique<TransformerDecoder>(scope, LayerConfig{config, config.decoder, /*causal=*/true});
}

}  // namespace heed
