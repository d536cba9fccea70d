#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "nn/attention/kv_cache.hpp"
#include "nn/attention/mask.hpp"
#include "nn/attention/score.hpp"

namespace heed {

struct AttentionShape {
  int dim;
  int heads;
  std::string_view score;
  /// Of the score's tanh layer, over all heads. 0: `dim`.
  int hidden;
};

/// Any score, in one or more heads, with no projections.
class Attention {
 public:
  Attention(const ParameterScope& scope, const AttentionShape& shape);

  KeyValues prepare_kv(Context& context, const Var& keys, const Var& values) const;
  Var forward(Context& context, const Var& queries, const KeyValues& kv, AttentionMask& mask) const;

 private:
  int heads_;
  std::unique_ptr<Mechanism> mechanism_;
};

class SelfAttention {
 public:
  SelfAttention(const ParameterScope& scope, const AttentionShape& shape);
  /// With a cache, `x` holds new tokens only, and `sight` points into the cache.
  Var operator()(Context& context, const Var& x, AttentionMask& mask, KVCache* cache = nullptr) const;

 private:
  Linear qkv_;
  Attention attention_;
  Linear out_;
};

/// Attention over the encoder's output.
class CrossAttention {
 public:
  /// Without projections, queries are used as they come, and the source is both the keys and the values.
  CrossAttention(const ParameterScope& scope, const AttentionShape& shape, bool projected);

  KeyValues prepare_kv(Context& context, const Var& source) const;
  Var operator()(Context& context, const Var& queries, const KeyValues& kv, AttentionMask& mask) const;

 private:
  struct Projections {
    Linear query;
    Linear kv;
    Linear out;
  };
  std::optional<Projections> projections_;
  Attention attention_;
};

}  // namespace heed
