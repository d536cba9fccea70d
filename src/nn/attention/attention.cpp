#include "nn/attention/attention.hpp"

#include "nn/registry.hpp"

namespace heed {
namespace {

/// Turns [T, heads * d] into [T * heads, d].
Var head_rows(Context& context, const Var& x, int heads) { return reshape(context, x, x.cols() / heads); }

}  // namespace

Attention::Attention(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config)
    : shape_(shape) {
  const int hidden = (config.dim > 0 ? config.dim : shape.dim) / shape.heads.query;
  mechanism_ =
      registries().scores.make(config.score, scope / "score", {config, shape.heads.query, shape.head_dim(), hidden});
  normalizer_ = registries().normalizers.make(config.normalizer, scope / "normalizer", config);
  if (normalizer_->is_softmax() && shape.heads.kv == shape.heads.query) fused_scale_ = mechanism_->dot_scale();
}

KeyValues Attention::prepare_kv(Context& context, const Var& keys, const Var& values) const {
  if (fused_scale_) return {keys, values};
  const Var prepared = mechanism_->prepare(context, head_rows(context, keys, shape_.heads.kv));
  // Reshaping makes the values contiguous now, and so spares forward() a copy at every step.
  return {reshape(context, prepared, prepared.cols() * shape_.heads.kv), reshape(context, values, values.cols())};
}

Var Attention::forward(Context& context, const Var& queries, const KeyValues& kv, AttentionMask& mask,
                       const Var& bias) const {
  if (Var out = bias ? Var{} : fused(context, queries, kv, mask)) return out;

  const Heads heads = shape_.heads;
  const Readout readout{mask.by_head(context), *normalizer_, bias};
  const Var v = head_rows(context, kv.values, heads.kv);
  const Var k = head_rows(context, kv.keys, heads.kv);
  const Var q = head_rows(context, queries, heads.query);
  const AttentionOutput output = mechanism_->attend(context, q, k, v, readout);
  if (mask.observer() != nullptr) mask.observer()->see(context, this, heads, readout.mask.pairs, output);
  return reshape(context, output.context, queries.cols());
}

Var Attention::fused(Context& context, const Var& queries, const KeyValues& kv, const AttentionMask& mask) const {
  // The kernels never store the weights, so they have nothing to show to an observer.
  if (!fused_scale_ || mask.observer() != nullptr) return {};
  const auto over = [&](const auto& seen) {
    return dot_attention(context, queries, kv.keys, kv.values, shape_.heads.query, *fused_scale_, seen);
  };
  if (mask.sequences()) return over(*mask.sequences());
  // The kernel for a list of pairs has no gradient.
  return context.recording() || mask.sparse().damping ? Var{} : over(mask.sparse().pairs);
}

Gate::Gate(const ParameterScope& scope, int dim, const AttentionConfig& config) {
  if (config.gate) w_.emplace(scope, dim, dim, Bias::without);
}

Var Gate::operator()(Context& context, const Var& x, const Var& attended) const {
  return w_ ? multiply(context, attended, (*w_)(context, x, Activation::sigmoid)) : attended;
}

SelfAttention::SelfAttention(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config)
    : qkv_(scope / "qkv", shape.dim, shape.dim + 2 * shape.kv_dim()),
      attention_(scope, shape, config),
      gate_(scope / "gate", shape.dim, config),
      out_(scope / "out", shape.dim, shape.dim) {}

Var SelfAttention::operator()(Context& context, const Var& x, SelfAttentionPass& pass, KVCache* cache) const {
  const int dim = attention_.shape().dim;
  const int kv_dim = attention_.shape().kv_dim();

  const Var qkv = qkv_(context, x);
  const Var queries = pass.scheme->transform(context, col_range(context, qkv, 0, dim), pass.positions);
  const Var keys = pass.scheme->transform(context, col_range(context, qkv, dim, kv_dim), pass.positions);
  const Var values = col_range(context, qkv, dim + kv_dim, kv_dim);

  KeyValues kv = attention_.prepare_kv(context, keys, values);
  if (cache != nullptr) kv = cache->store(context, kv);
  const Var attended = attention_.forward(context, queries, kv, pass.mask, pass.bias);
  return out_(context, gate_(context, x, attended));
}

CrossAttention::CrossAttention(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config,
                               bool projected)
    : attention_(scope, shape, config), gate_(scope / "gate", shape.dim, config) {
  if (!projected) return;
  projections_ = Projections{{scope / "query", shape.dim, shape.dim},
                             {scope / "kv", shape.dim, 2 * shape.kv_dim()},
                             {scope / "out", shape.dim, shape.dim}};
}

KeyValues CrossAttention::prepare_kv(Context& context, const Var& source) const {
  if (!projections_) return attention_.prepare_kv(context, source, source);
  const Var kv = projections_->kv(context, source);
  const int kv_dim = attention_.shape().kv_dim();
  return attention_.prepare_kv(context, col_range(context, kv, 0, kv_dim), col_range(context, kv, kv_dim, kv_dim));
}

Var CrossAttention::operator()(Context& context, const Var& x, const KeyValues& kv, AttentionMask& mask) const {
  const Var queries = projections_ ? projections_->query(context, x) : x;
  const Var gated = gate_(context, x, attention_.forward(context, queries, kv, mask));
  return projections_ ? projections_->out(context, gated) : gated;
}

}  // namespace heed
