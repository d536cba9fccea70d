#include <optional>

#include "models/encoder.hpp"
#include "models/time_order.hpp"
#include "nn/cell.hpp"

namespace heed {
namespace {

/// Runs the cell along each sentence of x [T, D], and returns its output at each token, as [T, the cell's width].
Var recur(Context& context, const Cell& cell, const Var& x, const Indices& offsets, Direction direction) {
  const TimeOrder order(context, offsets, direction);
  const Var gates = cell.gates(context, gather(context, x, order.token_rows));
  List<Var> outputs = context.list<Var>(order.steps());
  CellState state = cell.initial(context, order.running(0));
  const TimeLoop loop(context);
  for (int t = 0; t < order.steps(); ++t) {
    const int rows = order.running(t);
    state = picked(state, [&](const Var& part) { return row_range(context, part, 0, rows); });
    state = cell.step(context, row_range(context, gates, order.step_offsets[t], rows), state);
    outputs[t] = state.output;
  }
  return gather(context, concat_rows(context, outputs), order.time_rows);
}

/// Stacks recurrent layers. A bidirectional layer sets its two outputs, each [T, D / 2], side by side.
class RnnEncoder final : public Encoder {
 public:
  RnnEncoder(const ParameterScope& scope, const ModelConfig& config) {
    const EncoderConfig& own = config.encoder;
    const int width = own.bidirectional ? config.dim / 2 : config.dim;
    for (int i = 0; i < own.layers; ++i) {
      const ParameterScope layer = scope.layer(i);
      layers_.push_back({{config.dropout, layer.site()}, {layer / "forward", own.cell, config.dim, width}});
      if (own.bidirectional) layers_.back().backward.emplace(layer / "backward", own.cell, config.dim, width);
    }
  }

  Var encode(Context& context, const Var& embedded, const Tokens& source) const override {
    Var x = embedded;
    for (const Layer& layer : layers_) {
      const Var input = dropout(context, x, layer.input_dropout, source.keys);
      x = recur(context, layer.forward, input, source.offsets, Direction::forward);
      if (layer.backward) {
        x = concat_cols(context, {x, recur(context, *layer.backward, input, source.offsets, Direction::backward)});
      }
    }
    return x;
  }

 private:
  struct Layer {
    Dropout input_dropout;
    Cell forward;
    std::optional<Cell> backward;
  };

  std::vector<Layer> layers_;
};

}  // namespace

std::unique_ptr<Encoder> make_rnn_encoder(const ParameterScope& scope, const ModelConfig& config) {
  return std::make_unique<RnnEncoder>(scope, config);
}

}  // namespace heed
