#pragma once

#include <array>
#include <memory>

#include "nn/attention/scores/additive.hpp"
#include "nn/attention/scores/bilinear.hpp"
#include "nn/attention/scores/minus.hpp"
#include "nn/attention/scores/product.hpp"

namespace heed {

/// Lets four scores each read a context c_k, which is [Q, d], and mixes them (after Tan et al. 2018):
///   m_k = u' tanh(A c_k + B q),  context = the sum of softmax(m)_k c_k
class MultiwayMechanism final : public Mechanism {
 public:
  MultiwayMechanism(const ParameterScope& scope, const ScoreConfig& config)
      : ways_{{{std::make_unique<AdditiveScore>(scope / "concat", config), config.hidden},
               {std::make_unique<BilinearScore>(scope / "bilinear", config), config.dim},
               {std::make_unique<ProductScore>(scope / "product", config), config.dim},
               {std::make_unique<MinusScore>(scope / "minus", config), config.hidden}}},
        mixer_(scope / "mixer", config) {}

  Var prepare(Context& context, const Var& keys) const override {
    std::array<Var, way_count> prepared;
    for (int k = 0; k < way_count; ++k) prepared[k] = ways_[k].score->prepare(context, keys);
    return concat_cols(context, prepared);
  }

  AttentionOutput attend(Context& context, const Var& queries, const Var& prepared, const Var& values,
                         const Readout& readout) const override {
    std::array<Var, way_count> contexts;
    std::array<Var, way_count> weights;
    for (int k = 0, col = 0; k < way_count; col += ways_[k++].prepared_cols) {
      const Var keys = col_range(context, prepared, col, ways_[k].prepared_cols);
      const AttentionOutput way = ways_[k].score->attend(context, queries, keys, values, readout);
      contexts[k] = way.context;
      weights[k] = way.weights;
    }

    // Mixing is additive attention once more, of each query over its own four contexts, which are [4 Q, d].
    const Var choices = reshape(context, concat_cols(context, contexts), values.cols());
    const SparseMask own{{context.counting(queries.rows() + 1, way_count), context.counting(choices.rows())}};
    const AttentionOutput mixed =
        mixer_.attend(context, queries, mixer_.prepare(context, choices), choices, {own, Softmax()});

    const Var mixture = reshape(context, mixed.weights, way_count);
    const Var shares = gather(context, mixture, readout.mask.pairs.queries(context));
    return {mixed.context, sum_columns(context, multiply(context, concat_cols(context, weights), shares)), mixture};
  }

 private:
  static constexpr int way_count = 4;
  struct Way {
    std::unique_ptr<Mechanism> score;
    int prepared_cols;
  };

  std::array<Way, way_count> ways_;
  AdditiveScore mixer_;
};

}  // namespace heed
