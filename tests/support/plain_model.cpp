#include "support/plain_model.hpp"

#include <algorithm>
#include <cmath>

namespace heed::testing::plain {
namespace {

State cell_step(const Scope& cell, CellType type, const Matrix& input_weight, const Matrix& input, const State& last) {
  const Matrix input_gates = matmul(input, input_weight.t()) + cell["input.bias"];
  const Matrix state_gates = (cell / "state").affine(last.output);
  if (type == CellType::lstm) return lstm(input_gates, state_gates, last.memory);
  return {gru(input_gates, state_gates, last.output)};
}

Matrix recurrence(const Scope& cell, CellType type, const Matrix& x) {
  const Matrix zeros(1, cell["state.weight"].cols);
  State state{zeros, zeros};
  Matrix outputs;
  for (int t = 0; t < x.rows; ++t) {
    state = cell_step(cell, type, cell["input.weight"], x.row(t), state);
    outputs = above(outputs, state.output);
  }
  return outputs;
}

Matrix reversed(const Matrix& x) {
  return {x.rows, x.cols, [&](int i, int j) { return x(x.rows - 1 - i, j); }};
}

/// Row i is x[i + by], or zeros past the ends.
Matrix shifted(const Matrix& x, int by) {
  return {x.rows, x.cols, [&](int i, int j) { return i + by >= 0 && i + by < x.rows ? x(i + by, j) : 0; }};
}

Matrix with_neighbours(const Matrix& x, bool causal) {
  const int quarter = x.cols / 4;
  const Matrix third = shifted(x, -1).col_range(2 * quarter, quarter);
  const Matrix fourth = shifted(x, causal ? 0 : 1).col_range(3 * quarter, quarter);
  return beside(beside(x.col_range(0, 2 * quarter), third), fourth);
}

Matrix gated(const Scope& scope, const AttentionConfig& config, const Matrix& x, const Matrix& contexts) {
  return config.gate ? contexts * sigmoid((scope / "gate").times(x)) : contexts;
}

}  // namespace

Model::Model(ModelConfig config, const VocabularyShape& vocabulary, const NamedWeights& weights)
    : config_(std::move(config)), start_(vocabulary.start), root_{&weights} {}

Matrix Model::embedded(const std::string& side, std::span<const int> ids) const {
  const Matrix& table = root_[config_.shares_input_table() ? "embedding" : side + "_embedding"];
  return table.rows_at(ids) * (config_.scale_embeddings ? std::sqrt(config_.dim) : 1);
}

const PositionFormula& Model::positions(bool causal) const {
  const std::string of_mixed = causal ? "sinusoidal" : "rotary";
  return formula_of(layer_formulas().positions, config_.positions == "rotary_encoder" ? of_mixed : config_.positions);
}

Matrix Model::with_positions(const Scope& stack, const Matrix& x, bool causal) const {
  const Matrix placed = positions(causal).embed(stack, config_, x);
  return config_.norm_embeddings ? normed(stack / "input_norm", placed) : placed;
}

Matrix Model::normed(const Scope& scope, const Matrix& x) const {
  return formula_of(layer_formulas().norms, config_.norm_type)(scope, config_, x);
}

Matrix Model::residual(const Scope& norm, const Matrix& x, const Sublayer& sublayer) const {
  return config_.norm == NormPlace::pre ? x + sublayer(normed(norm, x)) : normed(norm, x + sublayer(x));
}

Matrix Model::stack_output(const Scope& stack, const Matrix& x) const {
  return config_.norm == NormPlace::pre ? normed(stack / "final_norm", x) : x;
}

Matrix Model::read(const Scope& scope, const AttentionConfig& config, int heads, const Matrix& q,
                   const Matrix& keys_values, const Gaze& gaze, const Matrix& bias) {
  const int dim = keys_values.cols / 2;
  std::vector<Reading>& so_far = readings[scope.prefix];
  so_far.push_back(attend(scope, config, heads, q, keys_values.col_range(0, dim), keys_values.col_range(dim, dim), gaze,
                          bias, so_far));
  return so_far.back().context.reshaped(q.cols);
}

Matrix Model::self_attention(const Scope& stack_scope, int layer, const StackConfig& stack, bool causal,
                             const Matrix& x) {
  const Scope scope = stack_scope.layer(layer) / "self";
  const Matrix qkv = (scope / "qkv").affine(x);
  const int width = stack.head_dim > 0 ? stack.head_dim : x.cols / stack.heads;
  const int q_cols = stack.heads * width;
  const int k_cols = (stack.kv_heads > 0 ? stack.kv_heads : stack.heads) * width;
  Matrix qk;
  for (int col = 0; col < q_cols + k_cols; col += width) {
    qk = beside(qk, positions(causal).transform(qkv.col_range(col, width)));
  }
  const Matrix kv = beside(qk.col_range(q_cols, k_cols), qkv.col_range(q_cols + k_cols, k_cols));
  const int reach = stack.self_attention.radius > 0 ? stack.self_attention.radius : x.rows;
  Matrix contexts;
  for (int t = 0; t < x.rows; ++t) {
    const Gaze gaze(t, x.rows, t - reach, causal ? t : t + reach);
    const Matrix q = qk.row(t).col_range(0, q_cols);
    const Matrix bias(stack.heads, x.rows, [&](int head, int key) {
      return positions(causal).bias(stack_scope, {head, stack.heads, t, 0, causal}, key);
    });
    contexts = above(contexts, read(scope, stack.self_attention, stack.heads, q, kv, gaze, bias));
  }
  return (scope / "out").affine(gated(scope, stack.self_attention, x, contexts));
}

Matrix Model::cross_attention(const Scope& scope, const Matrix& queries, const Matrix& source, Gaze gaze) {
  const DecoderConfig& own = config_.decoder;
  const bool projected = own.type == DecoderType::transformer || own.heads > 1 || own.head_dim > 0;
  const Matrix q = projected ? (scope / "query").affine(queries) : queries;
  const Matrix kv = projected ? (scope / "kv").affine(source) : beside(source, source);
  Matrix contexts;
  for (int t = 0; t < q.rows; ++t, ++gaze.position) {
    contexts = above(contexts, read(scope, own.attention, own.heads, q.row(t), kv, gaze, 0));
  }
  contexts = gated(scope, own.attention, queries, contexts);
  return projected ? (scope / "out").affine(contexts) : contexts;
}

Matrix Model::transformer(const Scope& scope, const StackConfig& stack, Matrix x, const Matrix* source) {
  x = with_positions(scope, x, /*causal=*/source != nullptr);
  for (int i = 0; i < stack.layers; ++i) {
    const Scope layer = scope.layer(i);
    x = residual(layer / "self_norm", x,
                 [&](const Matrix& in) { return self_attention(scope, i, stack, source != nullptr, in); });
    if (source != nullptr) {
      const Gaze everywhere(0, source->rows, 0, source->rows);
      x = residual(layer / "cross_norm", x,
                   [&](const Matrix& in) { return cross_attention(layer / "cross", in, *source, everywhere); });
    }
    x = residual(layer / "ffn_norm", x, [&](const Matrix& in) {
      const Matrix seen = stack.token_shift ? with_neighbours(in, source != nullptr) : in;
      return formula_of(layer_formulas().feed_forwards, stack.activation)(layer / "ffn", seen);
    });
  }
  return stack_output(scope, x);
}

Matrix Model::cnn_encoder(const Scope& scope, Matrix x) const {
  const EncoderConfig& own = config_.encoder;
  x = with_positions(scope, x, /*causal=*/false);
  for (int i = 0, spacing = 1; i < own.layers; ++i, spacing *= own.dilation) {
    x = residual(scope.layer(i) / "norm", x, [&](const Matrix& in) {
      const Scope convolution = scope.layer(i) / "convolution";
      Matrix sum = convolution["bias"];
      for (int tap = 0; tap < own.kernel_width; ++tap) {
        const Matrix weight = convolution["weight"].col_range(tap * in.cols, in.cols);
        sum = sum + matmul(shifted(in, (tap - own.kernel_width / 2) * spacing), weight.t());
      }
      return sum.col_range(0, in.cols) * sigmoid(sum.col_range(in.cols, in.cols));
    });
  }
  return stack_output(scope, x);
}

Matrix Model::rnn_encoder(const Scope& scope, Matrix x) const {
  const EncoderConfig& own = config_.encoder;
  for (int i = 0; i < own.layers; ++i) {
    const Scope layer = scope.layer(i);
    const Matrix forward = recurrence(layer / "forward", own.cell, x);
    x = own.bidirectional ? beside(forward, reversed(recurrence(layer / "backward", own.cell, reversed(x)))) : forward;
  }
  return x;
}

Matrix Model::rnn_decoder(const Scope& scope, const Matrix& words, const Matrix& source) {
  const DecoderConfig& own = config_.decoder;
  const Matrix zeros(1, config_.dim);
  const Matrix mean = source.column_sums() / source.rows;
  std::vector<State> s(own.layers, {zeros, zeros});
  for (int i = 0; i < own.layers && own.bridge; ++i) s[i].output = tanh((scope.layer(i) / "bridge").affine(mean));

  const bool attends_first = own.attention.query == QueryState::previous;
  Matrix first_weight = scope.layer(0)["input.weight"];
  if (own.input_feeding) first_weight = beside(first_weight, scope["feed_output.weight"]);
  if (attends_first) first_weight = beside(first_weight, scope["feed_context.weight"]);

  Matrix outputs;
  Matrix o = zeros;
  for (int t = 0; t < words.rows; ++t) {
    const auto context = [&] {
      const Matrix& q = s.back().output;
      return cross_attention(scope / "attention", q, source,
                             window(scope / "window", own.attention, q, source.rows, t));
    };
    Matrix c = attends_first ? context() : Matrix(1, 0);
    const Matrix input = beside(own.input_feeding ? beside(words.row(t), o) : words.row(t), c);
    s[0] = cell_step(scope.layer(0), own.cell, first_weight, input, s[0]);
    for (int i = 1; i < own.layers; ++i) {
      s[i] = cell_step(scope.layer(i), own.cell, scope.layer(i)["input.weight"], s[i - 1].output, s[i]);
    }
    if (!attends_first) c = context();
    o = tanh((scope / "combine").affine(beside(s.back().output, c)));
    outputs = above(outputs, o);
  }
  return outputs;
}

Matrix Model::encode(std::span<const int> source) {
  const Scope scope = root_ / "encoder";
  const Matrix x = embedded("source", source);
  if (config_.encoder.type == EncoderType::transformer) return transformer(scope, config_.encoder, x, nullptr);
  return config_.encoder.type == EncoderType::rnn ? rnn_encoder(scope, x) : cnn_encoder(scope, x);
}

Matrix Model::logits(std::span<const int> source, std::span<const int> target) {
  readings.clear();
  std::vector<int> before(target.size(), start_);
  std::copy(target.begin(), target.end() - 1, before.begin() + 1);
  const Matrix h = encode(source);
  const Matrix words = embedded("target", before);
  const Scope scope = root_ / "decoder";
  const Matrix o = config_.decoder.type == DecoderType::rnn ? rnn_decoder(scope, words, h)
                                                            : transformer(scope, config_.decoder, words, &h);
  const char* tied = config_.tie_embeddings == Tying::all ? "embedding" : "target_embedding";
  const Matrix& table = root_[config_.has_output_table() ? "output.weight" : tied];
  return matmul(o / (config_.scale_outputs ? std::sqrt(config_.dim) : 1), table.t()) + root_["output.bias"];
}

double Model::loss(const Batch& batch, double smoothing) {
  double total = 0;
  for (int i = 0; i < batch.source.count(); ++i) {
    total += cross_entropy(logits(batch.source[i], batch.target[i]), batch.target[i], smoothing);
  }
  return total;
}

}  // namespace heed::testing::plain
