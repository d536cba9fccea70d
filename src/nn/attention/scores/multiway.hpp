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

  AttentionOutput attend(Context& context, const AttentionInput& input, const Readout& readout) const override {
    const Var& queries = input.queries;
    std::array<Var, way_count> contexts;
    std::array<Var, way_count> weights;
    for (int k = 0, col = 0; k < way_count; col += ways_[k++].prepared_cols) {
      const Var keys = col_range(context, input.keys, col, ways_[k].prepared_cols);
      const AttentionOutput way =
          readout(context, ways_[k].score->score(context, queries, keys, readout.mask.pairs), input.values);
      contexts[k] = way.context;
      weights[k] = way.weights;
    }

    // Mixing is additive attention once more, of each query over its own four contexts, which are [4 Q, d].
    const Var choices = reshape(context, concat_cols(context, contexts), input.values.cols());
    const SparseMask own{{context.counting(queries.rows() + 1, way_count), context.counting(choices.rows())}};
    const Var m = mixer_.score(context, queries, mixer_.prepare(context, choices), own.pairs);
    const AttentionOutput mixed = Readout{own, Softmax()}(context, m, choices);

    const Var mixture = reshape(context, mixed.weights, way_count);
    const Var shares = gather(context, mixture, readout.mask.pairs.queries(context));
    return {mixed.context, sum_columns(context, multiply(context, concat_cols(context, weights), shares)), mixture};
  }

  ScoreTraits traits() const override {
    int pair_floats = 0;
    for (const Way& way : ways_) pair_floats += way.score->traits().pair_floats + 3;
    return {.pair_floats = pair_floats};
  }

 private:
  static constexpr int way_count = 4;
  struct Way {
    std::unique_ptr<Score> score;
    int prepared_cols;
  };

  std::array<Way, way_count> ways_;
  AdditiveScore mixer_;
};

}  // namespace heed
