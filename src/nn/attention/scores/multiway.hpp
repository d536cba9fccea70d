#pragma once

#include <array>

#include "nn/attention/score.hpp"

namespace heed {

/// Four scores each read a context c_k. The result is sum_k softmax(m)_k c_k, where m_k = u' tanh(A c_k + B q).
class MultiwayMechanism final : public Mechanism {
 public:
  MultiwayMechanism(const ParameterScope& scope, const ScoreShape& shape)
      : ways_{{{make_score("concat", scope / "concat", shape), shape.hidden},
               {make_score("bilinear", scope / "bilinear", shape), shape.dim},
               {make_score("product", scope / "product", shape), shape.dim},
               {make_score("minus", scope / "minus", shape), shape.hidden}}},
        mixer_(make_score("additive", scope / "mixer", shape)) {}

  Var prepare(Context& context, const Var& keys) const override {
    std::array<Var, way_count> prepared;
    for (int k = 0; k < way_count; ++k) prepared[k] = ways_[k].score->prepare(context, keys);
    return concat_cols(context, prepared);
  }

  AttentionOutput attend(Context& context, const Var& queries, const Var& prepared, const Var& values,
                         const SparseMask& sparse) const override {
    std::array<Var, way_count> contexts;
    std::array<Var, way_count> weights;
    for (int k = 0, col = 0; k < way_count; col += ways_[k++].prepared_cols) {
      const Var keys = col_range(context, prepared, col, ways_[k].prepared_cols);
      const AttentionOutput way = ways_[k].score->attend(context, queries, keys, values, sparse);
      contexts[k] = way.context;
      weights[k] = way.weights;
    }

    // Mixing is additive attention once more, of each query over its own four contexts.
    const Var choices = reshape(context, concat_cols(context, contexts), values.cols());
    const SparseMask own{{context.counting(queries.rows() + 1, way_count), context.counting(choices.rows())}};
    const AttentionOutput mixed = mixer_->attend(context, queries, mixer_->prepare(context, choices), choices, own);

    const Var mixture = reshape(context, mixed.weights, way_count);
    const Var shares = gather(context, mixture, sparse.pairs.queries(context));
    return {mixed.context, sum_columns(context, multiply(context, concat_cols(context, weights), shares)), mixture};
  }

 private:
  static constexpr int way_count = 4;
  struct Way {
    std::unique_ptr<Mechanism> score;
    int prepared_cols;
  };

  std::array<Way, way_count> ways_;
  std::unique_ptr<Mechanism> mixer_;
};

}  // namespace heed
