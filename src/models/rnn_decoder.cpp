#include <optional>

#include "models/decoder.hpp"
#include "models/time_order.hpp"
#include "nn/attention/attention.hpp"
#include "nn/attention/window.hpp"
#include "nn/cell.hpp"

namespace heed {
namespace {

/// Returns the mean vector of each of B sentences, as [B, D].
Var sentence_means(Context& context, const EncodedSource& source) {
  const PairList all = whole_sentences(context, source.offsets, context.counting(source.sentence_count()));
  const Var equal_shares = pair_softmax(context, constant(context, all.count(), 1, 0), all);
  return pair_read(context, equal_shares, source.vectors, all);
}

/// Computes each step t in the order of Luong et al. (2015), where s, c and o are [B, D]:
///   s_t = cell([embed(y_{t-1}); o_{t-1}], s_{t-1})
///   c_t = attend(s_t)
///   o_t = tanh(W_o [s_t; c_t])
/// In Bahdanau's order c_t = attend(s_{t-1}), and the cell reads c_t too.
class RnnDecoder final : public Decoder {
 public:
  RnnDecoder(const ParameterScope& scope, const ModelConfig& config)
      : attention_(scope / "attention", attention_shape(config.decoder, config.dim), config.decoder.attention,
                   config.decoder.projects_attention()),
        window_(scope / "window", config.decoder.attention, config.dim),
        combine_(scope / "combine", 2 * config.dim, config.dim),
        output_dropout_{config.dropout, scope.site()} {
    const DecoderConfig& own = config.decoder;
    for (int i = 0; i < own.layers; ++i) {
      const ParameterScope layer = scope.layer(i);
      layers_.push_back({{config.dropout, layer.site()}, {layer, own.cell, config.dim, config.dim}});
      if (own.bridge) layers_.back().bridge.emplace(layer / "bridge", config.dim, config.dim);
    }
    const int gates = layers_[0].cell.gate_width();
    if (own.input_feeding) feed_output_.emplace(scope / "feed_output", config.dim, gates, Bias::without);
    if (own.attention.query == QueryState::previous) {
      feed_context_.emplace(scope / "feed_context", config.dim, gates, Bias::without);
    }
  }

  Var forward(Context& context, const Var& embedded, const Tokens& target, const EncodedSource& source) const override {
    const TimeOrder order(context, target.offsets, Direction::forward);
    List<int> keys_by_time = context.list<int>(order.token_rows.size());
    for (size_t row = 0; row < keys_by_time.size(); ++row) keys_by_time[row] = target.keys[order.token_rows[row]];
    const Indices keys = context.indices(std::move(keys_by_time));
    const Var gates = word_gates(context, gather(context, embedded, order.token_rows), keys);

    State state(context, *this, source);
    state.keep([&](const Var& part) { return gather(context, part, order.sentences); });
    List<Var> outputs = context.list<Var>(order.steps());
    const TimeLoop loop(context);
    for (int t = 0; t < order.steps(); ++t) {
      const int first = order.step_offsets[t];
      const int rows = order.running(t);
      state.keep([&](const Var& part) { return row_range(context, part, 0, rows); });
      outputs[t] = state.advance(context, row_range(context, gates, first, rows), order.sentences.range(0, rows), t,
                                 keys.range(first, rows));
    }
    return gather(context, concat_rows(context, outputs), order.time_rows);
  }

  std::unique_ptr<DecoderState> start(Context& context, const EncodedSource& source,
                                      int /*expected_rows*/) const override {
    return std::make_unique<State>(context, *this, source);
  }

 private:
  struct Layer {
    Dropout input_dropout;
    Cell cell;
    std::optional<Linear> bridge;
  };

  class State final : public DecoderState {
   public:
    State(Context& context, const RnnDecoder& decoder, const EncodedSource& source)
        : decoder_(&decoder),
          source_(source),
          kv_(decoder.attention_.prepare_kv(context, source.vectors, source.offsets)),
          cells_(context.list<CellState>()) {
      const Var means = decoder.layers_[0].bridge ? sentence_means(context, source) : Var{};
      for (const Layer& layer : decoder.layers_) {
        const Var first = layer.bridge ? (*layer.bridge)(context, means, Activation::tanh) : Var{};
        cells_.push_back(layer.cell.initial(context, source.sentence_count(), first));
      }
    }

    Var step(Context& context, const Var& embedded, const StepRows& rows) override {
      keep([&](const Var& part) { return gather(context, part, rows.parents); });
      return advance(context, decoder_->word_gates(context, embedded, {}), rows.sentences, rows.position, {});
    }

    /// Goes on with the rows that `pick` takes.
    template <typename Pick>
    void keep(const Pick& pick) {
      for (CellState& cell : cells_) cell = picked(cell, pick);
      if (fed_) fed_ = pick(fed_);
      if (history_) history_ = pick(history_);
    }

    /// Takes step t, and returns o_t. `gates` comes from word_gates(), and `keys` choose the dropout masks.
    Var advance(Context& context, Var gates, const Indices& sentences, int t, const Indices& keys) {
      const RnnDecoder& d = *decoder_;
      const auto attend = [&] {
        const Var& query = cells_.back().output;
        MaskStep step{t, source_.offsets, sentences, d.window_.mask(context, query, source_.offsets, sentences, t)};
        AttentionMask mask(std::move(step), d.attention_.heads(), source_.observer, keys);
        return d.attention_(context, query, kv_, mask, &history_);
      };

      Var read;
      if (d.feed_context_) {
        read = attend();
        gates = add(context, gates, (*d.feed_context_)(context, read));
      }
      if (fed_) gates = add(context, (*d.feed_output_)(context, fed_), gates);
      for (size_t i = 0; i < cells_.size(); ++i) {
        const Layer& layer = d.layers_[i];
        if (i > 0) gates = layer.cell.gates(context, dropout(context, cells_[i - 1].output, layer.input_dropout, keys));
        cells_[i] = layer.cell.step(context, gates, cells_[i]);
      }
      if (!read) read = attend();

      const Var combined = d.combine_(context, concat_cols(context, {cells_.back().output, read}), Activation::tanh);
      Var output = dropout(context, combined, d.output_dropout_, keys);
      if (d.feed_output_) fed_ = output;
      return output;
    }

   private:
    const RnnDecoder* decoder_;
    EncodedSource source_;
    KeyValues kv_;
    List<CellState> cells_;
    /// With input feeding, this is o_{t-1}. At the first step it is zero, and left out.
    Var fed_;
    /// Some scores keep their earlier weights here.
    Var history_;
  };

  /// Returns the last word's share of the first cell's gates, from [T, D] to [T, gate width].
  Var word_gates(Context& context, const Var& embedded, const Indices& keys) const {
    return layers_[0].cell.gates(context, dropout(context, embedded, layers_[0].input_dropout, keys));
  }

  std::vector<Layer> layers_;
  std::optional<Linear> feed_output_;
  std::optional<Linear> feed_context_;
  CrossAttention attention_;
  Window window_;
  Linear combine_;
  Dropout output_dropout_;
};

}  // namespace

std::unique_ptr<Decoder> make_rnn_decoder(const ParameterScope& scope, const ModelConfig& config) {
  return std::make_unique<RnnDecoder>(scope, config);
}

}  // namespace heed
