#pragma once

#include <memory>
#include <optional>

#include "nn/attention/kv_cache.hpp"
#include "nn/attention/score.hpp"
#include "nn/positions.hpp"

// Attention is a row of stages. The layers here project their input, transform the queries and keys by their positions,
// attend, gate, and project the result. To attend is to score, add a bias, normalise, and sum the values.
namespace heed {

/// A layer's input and output are [Q, dim]. Queries are [Q, query_dim()], with their heads side by side. Keys and
/// values are [K, kv_dim()].
struct AttentionShape {
  int dim;
  Heads heads;
  int head_dim;

  int query_dim() const { return head_dim * heads.query; }
  int kv_dim() const { return head_dim * heads.kv; }
  ScoreConfig score_config(const AttentionConfig& config) const {
    return {config, heads, head_dim, config.dim > 0 ? config.dim / heads.query : head_dim};
  }
};

inline AttentionShape attention_shape(const StackConfig& stack, int dim) {
  return {dim, {stack.heads, stack.kv_head_count()}, stack.head_width(dim)};
}

/// Attends with any score and normaliser, in one or more heads. It has no projections.
class Attention {
 public:
  Attention(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config);

  const AttentionShape& shape() const { return shape_; }
  bool is_linear() const { return traits_.is_linear; }
  /// Does the work that is the same for all queries. keys and values are [K, kv_dim].
  KeyValues prepare_kv(Context& context, const Var& keys, const Var& values) const;
  /// Both queries and the result are [Q, query_dim]. A bias has a row for each pair of mask.by_head(). See
  /// AttentionInput for the history.
  Var forward(Context& context, const Var& queries, const KeyValues& kv, AttentionMask& mask, const Var& bias = {},
              Var* history = nullptr) const;

 private:
  /// Returns what forward() does without storing the weights, or nothing if some stage needs them.
  Var shortcut(Context& context, const Var& queries, const KeyValues& kv, AttentionMask& mask) const;
  bool drops_weights(const Context& context) const { return context.dropout_key && dropout_.rate > 0; }

  AttentionShape shape_;
  std::unique_ptr<Mechanism> mechanism_;
  ScoreTraits traits_;
  std::unique_ptr<Normalizer> normalizer_;
  float temperature_;
  Dropout dropout_;
};

/// If the config has a gate, this multiplies the heads' output by sigmoid(W x), element by element (Qiu et al. 2025).
class Gate {
 public:
  Gate(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config);
  /// x is the layer's input. Both `attended` and the result are [Q, query_dim].
  Var operator()(Context& context, const Var& x, const Var& attended) const;

 private:
  std::optional<Linear> w_;
};

/// The self-attention layers of a stack share this in one pass over T tokens.
struct SelfAttentionPass {
  SelfAttentionPass(Context& context, AttentionMask own_mask, const PositionScheme& own_scheme, Indices own_positions)
      : mask(std::move(own_mask)),
        scheme(&own_scheme),
        positions(std::move(own_positions)),
        bias(scheme->bias(context, mask)) {}

  AttentionMask mask;
  const PositionScheme* scheme;
  Indices positions;
  Var bias;
};

class SelfAttention {
 public:
  SelfAttention(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config);
  bool is_linear() const { return attention_.is_linear(); }
  /// Both x and the result are [T, dim]. With a cache, x holds only the new tokens, and the mask points into the cache.
  Var operator()(Context& context, const Var& x, SelfAttentionPass& pass, KVCache* cache = nullptr) const;

 private:
  Linear qkv_;
  Attention attention_;
  Gate gate_;
  Linear out_;
};

/// Attends over the encoder's output.
class CrossAttention {
 public:
  /// Without projections, queries are used as they come, and the source is both the keys and the values.
  CrossAttention(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config,
                 bool projected);

  Heads heads() const { return attention_.shape().heads; }
  /// source is [K, dim], and sentence s has its rows [offsets[s], offsets[s + 1]).
  KeyValues prepare_kv(Context& context, const Var& source, const Indices& offsets) const;
  /// Both x and the result are [Q, dim].
  Var operator()(Context& context, const Var& x, const KeyValues& kv, AttentionMask& mask,
                 Var* history = nullptr) const;

 private:
  struct Projections {
    Linear query;
    Linear kv;
    Linear out;
  };

  Attention attention_;
  Gate gate_;
  std::optional<Projections> projections_;
};

}  // namespace heed
