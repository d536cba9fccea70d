#include "nn/attention/attention.hpp"

#include "nn/attention/summed_attention.hpp"
#include "nn/registry.hpp"

namespace heed {
namespace {

/// Turns [T, heads * d] into [T * heads, d].
Var head_rows(Context& context, const Var& x, int heads) { return reshape(context, x, x.cols() / heads); }

}  // namespace

Attention::Attention(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config)
    : shape_(shape),
      mechanism_(registries().scores.make(config.score, scope / "score", shape.score_config(config))),
      traits_(mechanism_->traits()),
      normalizer_(registries().normalizers.make(config.normalizer, scope / "normalizer", config)),
      temperature_(config.temperature),
      dropout_{config.dropout, scope.site()} {}

KeyValues Attention::prepare_kv(Context& context, const Var& keys, const Var& values) const {
  if (!traits_.prepares && normalizer_->is_softmax()) return {keys, values};
  const Var prepared = mechanism_->prepare(context, head_rows(context, keys, shape_.heads.kv));
  // Reshaping makes the values contiguous now, and so spares forward() a copy at every step.
  return {reshape(context, prepared, prepared.cols() * shape_.heads.kv), reshape(context, values, values.cols())};
}

Var Attention::forward(Context& context, const Var& queries, const KeyValues& kv, AttentionMask& mask, const Var& bias,
                       Var* history) const {
  const Heads heads = shape_.heads;
  Var prepared = queries;
  if (traits_.prepares) {
    prepared = reshape(context, mechanism_->prepare_queries(context, head_rows(context, queries, heads.query)),
                       queries.cols());
  }
  if (Var out = bias ? Var{} : shortcut(context, prepared, kv, mask)) return out;

  const Indices pair_keys = drops_weights(context) ? mask.pair_keys(context) : Indices();
  const Readout readout{mask.by_head(context), *normalizer_, bias, temperature_, dropout_, pair_keys};
  const Var v = head_rows(context, kv.values, heads.kv);
  const Var k = head_rows(context, kv.keys, heads.kv);
  const Var q = head_rows(context, prepared, heads.query);
  const AttentionOutput output = mechanism_->attend(context, {q, k, v, mask, history}, readout);
  if (mask.observer() != nullptr) mask.observer()->see(context, this, heads, readout.mask.pairs, output);
  return reshape(context, output.context, queries.cols());
}

Var Attention::shortcut(Context& context, const Var& queries, const KeyValues& kv, AttentionMask& mask) const {
  if (mask.observer() != nullptr || drops_weights(context)) return {};
  if (traits_.is_linear && !mask.is_restricted()) {
    return reshape(context, summed_attention(context, head_rows(context, queries, shape_.heads.query), kv, mask),
                   queries.cols());
  }
  if (!traits_.dot_scale || !normalizer_->is_softmax()) return {};
  const auto over = [&](const auto& seen) {
    return dot_attention(context, queries, kv.keys, kv.values, shape_.heads.query, *traits_.dot_scale / temperature_,
                         seen);
  };
  if (mask.sequences()) return over(*mask.sequences());
  // The kernel for a list of pairs has no gradient.
  return context.recording() || mask.by_token(context).damping ? Var{} : over(mask.by_token(context).pairs);
}

Gate::Gate(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config) {
  if (config.gate) w_.emplace(scope, shape.dim, shape.query_dim(), Bias::without);
}

Var Gate::operator()(Context& context, const Var& x, const Var& attended) const {
  return w_ ? multiply(context, attended, (*w_)(context, x, Activation::sigmoid)) : attended;
}

SelfAttention::SelfAttention(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config)
    : qkv_(scope / "qkv", shape.dim, shape.query_dim() + 2 * shape.kv_dim()),
      attention_(scope, shape, config),
      gate_(scope / "gate", shape, config),
      out_(scope / "out", shape.query_dim(), shape.dim) {}

Var SelfAttention::operator()(Context& context, const Var& x, SelfAttentionPass& pass, KVCache* cache) const {
  const AttentionShape& shape = attention_.shape();
  const int query_dim = shape.query_dim();
  const int kv_dim = shape.kv_dim();

  const Var qkv = qkv_(context, x);
  const Var queries = pass.scheme->transform(context, col_range(context, qkv, 0, query_dim), pass.positions);
  const Var keys = pass.scheme->transform(context, col_range(context, qkv, query_dim, kv_dim), pass.positions);
  const Var values = col_range(context, qkv, query_dim + kv_dim, kv_dim);

  KeyValues kv = attention_.prepare_kv(context, keys, values);
  if (cache != nullptr && cache->holds_sums()) {
    kv.sums = cache->add_to_sums(context, key_value_sums(context, kv, shape.heads.kv, context.counting(x.rows() + 1)));
  } else if (cache != nullptr) {
    kv = cache->store(context, kv);
  }
  const Var attended = attention_.forward(context, queries, kv, pass.mask, pass.bias);
  return out_(context, gate_(context, x, attended));
}

CrossAttention::CrossAttention(const ParameterScope& scope, const AttentionShape& shape, const AttentionConfig& config,
                               bool projected)
    : attention_(scope, shape, config), gate_(scope / "gate", shape, config) {
  if (!projected) return;
  projections_ = Projections{{scope / "query", shape.dim, shape.query_dim()},
                             {scope / "kv", shape.dim, 2 * shape.kv_dim()},
                             {scope / "out", shape.query_dim(), shape.dim}};
}

KeyValues CrossAttention::prepare_kv(Context& context, const Var& source, const Indices& offsets) const {
  const int kv_dim = attention_.shape().kv_dim();
  const Var both = projections_ ? projections_->kv(context, source) : source;
  KeyValues kv = attention_.prepare_kv(context, col_range(context, both, 0, kv_dim),
                                       col_range(context, both, both.cols() - kv_dim, kv_dim));
  if (attention_.is_linear()) kv.sums = key_value_sums(context, kv, heads().kv, offsets);
  return kv;
}

Var CrossAttention::operator()(Context& context, const Var& x, const KeyValues& kv, AttentionMask& mask,
                               Var* history) const {
  const Var queries = projections_ ? projections_->query(context, x) : x;
  const Var gated = gate_(context, x, attention_.forward(context, queries, kv, mask, {}, history));
  return projections_ ? projections_->out(context, gated) : gated;
}

}  // namespace heed
