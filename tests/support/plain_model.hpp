#pragma once

#include <span>
#include <vector>

#include "base/sequences.hpp"
#include "base/vocabulary_shape.hpp"
#include "nn/config.hpp"
#include "support/plain_attention.hpp"

namespace heed::testing::plain {

/// A whole model from its formulas, one sentence at a time and without dropout. It refers to `weights`.
class Model {
 public:
  Model(ModelConfig config, const VocabularyShape& vocabulary, const NamedWeights& weights);

  Matrix encode(std::span<const int> source);
  /// A row for each target token, given the ones before it.
  Matrix logits(std::span<const int> source, std::span<const int> target);
  double loss(const Batch& batch, double smoothing);

  /// What each query read in the last call of logits(), by the attention's name.
  std::map<std::string, std::vector<Reading>> readings;

 private:
  using Sublayer = std::function<Matrix(const Matrix&)>;

  const PositionFormula& positions(bool causal) const;
  Matrix embedded(const std::string& side, std::span<const int> ids) const;
  Matrix with_positions(const Scope& stack, const Matrix& x, bool causal) const;
  Matrix normed(const Scope& scope, const Matrix& x) const;
  Matrix residual(const Scope& norm, const Matrix& x, const Sublayer& sublayer) const;
  Matrix stack_output(const Scope& stack, const Matrix& x) const;
  Matrix read(const Scope& scope, const AttentionConfig& config, int heads, const Matrix& q, const Matrix& keys_values,
              const Gaze& gaze, const Matrix& bias);
  Matrix self_attention(const Scope& stack_scope, int layer, const StackConfig& stack, bool causal, const Matrix& x);
  Matrix cross_attention(const Scope& scope, const Matrix& queries, const Matrix& source, Gaze gaze);
  /// A decoder has a source.
  Matrix transformer(const Scope& scope, const StackConfig& stack, Matrix x, const Matrix* source);
  Matrix cnn_encoder(const Scope& scope, Matrix x) const;
  Matrix rnn_encoder(const Scope& scope, Matrix x) const;
  Matrix rnn_decoder(const Scope& scope, const Matrix& words, const Matrix& source);

  ModelConfig config_;
  int start_;
  Scope root_;
};

}  // namespace heed::testing::plain
