#include "nn/attention/attention.hpp"

namespace heed {

Attention::Attention(const ParameterScope& scope, const AttentionShape& shape)
    : heads_(shape.heads),
      mechanism_(make_score(shape.score, scope / "score",
                            {shape.dim / shape.heads, (shape.hidden > 0 ? shape.hidden : shape.dim) / shape.heads})) {}

Memory Attention::remember(Context& context, const Var& keys, const Var& values) const {
  if (mechanism_->dot_scale()) return {keys, values};
  const Var prepared = mechanism_->prepare(context, reshape(context, keys, keys.cols() / heads_));
  // Reshaping makes the values contiguous now, and so spares read() a copy at every step.
  return {reshape(context, prepared, prepared.cols() * heads_), reshape(context, values, values.cols())};
}

Var Attention::read(Context& context, const Var& queries, const Memory& memory, Sight& sight) const {
  if (const std::optional<float> scale = mechanism_->dot_scale(); scale && sight.observer() == nullptr) {
    if (sight.segments()) {
      return dot_attention(context, queries, memory.keys, memory.values, heads_, *scale, *sight.segments());
    }
    if (!context.recording() && !sight.focus().damping) {
      return dot_attention(context, queries, memory.keys, memory.values, heads_, *scale, sight.focus().pairs);
    }
  }

  const auto by_head = [&](const Var& x) { return reshape(context, x, x.cols() / heads_); };
  const Focus& focus = sight.by_head(context, heads_);
  const Attended attended =
      mechanism_->attend(context, by_head(queries), by_head(memory.keys), by_head(memory.values), focus);
  if (sight.observer() != nullptr) sight.observer()->see(context, this, heads_, focus.pairs, attended);
  return reshape(context, attended.context, queries.cols());
}

SelfAttention::SelfAttention(const ParameterScope& scope, const AttentionShape& shape)
    : qkv_(scope / "qkv", shape.dim, 3 * shape.dim),
      attention_(scope, shape),
      out_(scope / "out", shape.dim, shape.dim) {}

Var SelfAttention::operator()(Context& context, const Var& x, Sight& sight, MemoryCache* cache) const {
  const Var qkv = qkv_(context, x);
  const auto third = [&](int index) { return col_range(context, qkv, index * x.cols(), x.cols()); };
  Memory memory = attention_.remember(context, third(1), third(2));
  if (cache != nullptr) memory = cache->store(context, memory);
  return out_(context, attention_.read(context, third(0), memory, sight));
}

SourceAttention::SourceAttention(const ParameterScope& scope, const AttentionShape& shape, bool projected)
    : attention_(scope, shape) {
  if (!projected) return;
  projections_ = Projections{{scope / "query", shape.dim, shape.dim},
                             {scope / "kv", shape.dim, 2 * shape.dim},
                             {scope / "out", shape.dim, shape.dim}};
}

Memory SourceAttention::remember(Context& context, const Var& source) const {
  if (!projections_) return attention_.remember(context, source, source);
  const Var kv = projections_->kv(context, source);
  const int dim = source.cols();
  return attention_.remember(context, col_range(context, kv, 0, dim), col_range(context, kv, dim, dim));
}

Var SourceAttention::operator()(Context& context, const Var& queries, const Memory& memory, Sight& sight) const {
  if (!projections_) return attention_.read(context, queries, memory, sight);
  return projections_->out(context, attention_.read(context, projections_->query(context, queries), memory, sight));
}

}  // namespace heed
