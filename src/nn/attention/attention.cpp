#include "nn/attention/attention.hpp"

namespace heed {

Attention::Attention(const ParameterScope& scope, const AttentionShape& shape)
    : heads_(shape.heads),
      mechanism_(make_score(shape.score, scope / "score",
                            {shape.dim / shape.heads, (shape.hidden > 0 ? shape.hidden : shape.dim) / shape.heads})) {}

KeyValues Attention::prepare_kv(Context& context, const Var& keys, const Var& values) const {
  if (mechanism_->dot_scale()) return {keys, values};
  const Var prepared = mechanism_->prepare(context, reshape(context, keys, keys.cols() / heads_));
  // Reshaping makes the values contiguous now, and so spares forward() a copy at every step.
  return {reshape(context, prepared, prepared.cols() * heads_), reshape(context, values, values.cols())};
}

Var Attention::forward(Context& context, const Var& queries, const KeyValues& kv, AttentionMask& mask) const {
  if (const std::optional<float> scale = mechanism_->dot_scale(); scale && mask.observer() == nullptr) {
    if (mask.sequences()) {
      return dot_attention(context, queries, kv.keys, kv.values, heads_, *scale, *mask.sequences());
    }
    if (!context.recording() && !mask.sparse().damping) {
      return dot_attention(context, queries, kv.keys, kv.values, heads_, *scale, mask.sparse().pairs);
    }
  }

  const auto by_head = [&](const Var& x) { return reshape(context, x, x.cols() / heads_); };
  const SparseMask& sparse = mask.by_head(context, heads_);
  const AttentionOutput output =
      mechanism_->attend(context, by_head(queries), by_head(kv.keys), by_head(kv.values), sparse);
  if (mask.observer() != nullptr) mask.observer()->see(context, this, heads_, sparse.pairs, output);
  return reshape(context, output.context, queries.cols());
}

SelfAttention::SelfAttention(const ParameterScope& scope, const AttentionShape& shape)
    : qkv_(scope / "qkv", shape.dim, 3 * shape.dim),
      attention_(scope, shape),
      out_(scope / "out", shape.dim, shape.dim) {}

Var SelfAttention::operator()(Context& context, const Var& x, AttentionMask& mask, KVCache* cache) const {
  const Var qkv = qkv_(context, x);
  const auto third = [&](int index) { return col_range(context, qkv, index * x.cols(), x.cols()); };
  KeyValues kv = attention_.prepare_kv(context, third(1), third(2));
  if (cache != nullptr) kv = cache->store(context, kv);
  return out_(context, attention_.forward(context, third(0), kv, mask));
}

CrossAttention::CrossAttention(const ParameterScope& scope, const AttentionShape& shape, bool projected)
    : attention_(scope, shape) {
  if (!projected) return;
  projections_ = Projections{{scope / "query", shape.dim, shape.dim},
                             {scope / "kv", shape.dim, 2 * shape.dim},
                             {scope / "out", shape.dim, shape.dim}};
}

KeyValues CrossAttention::prepare_kv(Context& context, const Var& source) const {
  if (!projections_) return attention_.prepare_kv(context, source, source);
  const Var kv = projections_->kv(context, source);
  const int dim = source.cols();
  return attention_.prepare_kv(context, col_range(context, kv, 0, dim), col_range(context, kv, dim, dim));
}

Var CrossAttention::operator()(Context& context, const Var& queries, const KeyValues& kv, AttentionMask& mask) const {
  if (!projections_) return attention_.forward(context, queries, kv, mask);
  return projections_->out(context, attention_.forward(context, projections_->query(context, queries), kv, mask));
}

}  // namespace heed
