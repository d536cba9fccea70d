#pragma once

#include <array>

#include "nn/attention/attention.hpp"
#include "nn/attention/summed_attention.hpp"
#include "nn/attention/window.hpp"
#include "support/random_weights.hpp"

namespace heed::testing {

constexpr int dim = 12;
constexpr std::array source_offsets{0, 9, 10, 14};
constexpr std::array sentence_of_query{2, 0, 0, 1, 0};

/// One attention with its window, on queries, keys and values that are parameters too.
class Layer {
 public:
  Layer(const CrossAttentionConfig& config, int heads, int step) : Layer(config, {heads, heads}, step) {}
  Layer(const CrossAttentionConfig& config, Heads heads, int step)
      : config_(config),
        shape_{dim, heads, dim / heads.query},
        step_(step),
        attention_(ParameterScope(table_), shape_, config),
        window_(ParameterScope(table_) / "window", config, dim),
        weights(table_) {}

  Var run() {
    Context& c = weights.context;
    const MaskStep step{step_, c.indices(source_offsets), c.indices(sentence_of_query),
                        window_.mask(c, c[queries_], source_offsets, sentence_of_query, step_)};
    AttentionMask mask(step, shape_.heads, nullptr);
    KeyValues kv = attention_.prepare_kv(c, c[keys_], c[values_]);
    if (attention_.is_linear()) kv.sums = key_value_sums(c, kv, shape_.heads.kv, step.source_offsets);
    return attention_.forward(c, c[queries_], kv, mask);
  }

  Matrix formula(const std::string& score) const {
    const plain::Scope w{&weights.named};
    AttentionConfig config = config_;
    config.score = score;
    Matrix contexts;
    for (int i = 0; i < w["queries"].rows; ++i) {
      const int first = source_offsets[sentence_of_query[i]];
      const int length = source_offsets[sentence_of_query[i] + 1] - first;
      const Matrix q = w["queries"].row(i);
      const plain::Reading reading =
          plain::attend(w, config, shape_.heads.query, q, w["keys"].row_range(first, length),
                        w["values"].row_range(first, length), plain::window(w / "window", config_, q, length, step_));
      contexts = above(contexts, reading.context.reshaped(dim));
    }
    return contexts;
  }

  void expect_formula() {
    EXPECT_TRUE(close(run().value, formula(config_.score)));
    Random random(2);
    const Matrix d_out = random_matrix(random, sentence_of_query.size(), dim);
    const NamedWeights gradients = weights.gradients([&] { weights.pass_back(run(), d_out); });
    weights.expect_gradients(gradients, [&] { return (formula(config_.score) * d_out).sum(); });
  }

 private:
  Parameter input(const char* name, int rows, int cols) {
    return table_.add(name, rows, cols, ParameterKind::vector, {0, 1});
  }

  CrossAttentionConfig config_;
  AttentionShape shape_;
  int step_;
  ParameterTable table_;
  Parameter queries_ = input("queries", sentence_of_query.size(), dim);
  Parameter keys_ = input("keys", source_offsets.back(), shape_.kv_dim());
  Parameter values_ = input("values", source_offsets.back(), shape_.kv_dim());
  Attention attention_;
  Window window_;

 public:
  RandomWeights weights;
};

}  // namespace heed::testing
