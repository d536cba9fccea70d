#include "autodiff/ops/attention.hpp"

#include "autodiff/ops/general.hpp"
#include "base/error.hpp"

namespace heed {
namespace {

void check_pairing(const Var& queries, const Var& keys, const PairList& pairs) {
  expect(queries.cols() == keys.cols() && queries.rows() == pairs.query_count(), "pairs: shapes");
}

/// The kernels want a value for each pair side by side, which one column of a wider matrix is not.
Var dense_column(Context& context, const Var& column, const PairList& pairs) {
  expect(column.cols() == 1 && column.rows() == pairs.count(), "pairs: needs a column");
  return reshape(context, column, 1);
}

DotAttention checked(const Var& queries, const Var& keys, const Var& values, int heads, float scale) {
  expect(queries.cols() % heads == 0 && queries.cols() % keys.cols() == 0 &&
             keys.cols() % (queries.cols() / heads) == 0 && values.cols() == keys.cols() &&
             keys.rows() == values.rows(),
         "dot_attention: shapes");
  return {queries.value, keys.value, values.value, heads, scale};
}

}  // namespace

Indices PairList::queries(Workspace& workspace) const {
  List<int> rows = workspace.list<int>(count());
  for (int i = 0; i < query_count(); ++i) std::fill(rows.begin() + offsets[i], rows.begin() + offsets[i + 1], i);
  return workspace.indices(std::move(rows));
}

Var rotate(Context& context, const Var& x, const Tensor& angles) {
  expect(angles.rows == x.rows() && angles.cols % 2 == 0 && x.cols() % angles.cols == 0, "rotate: shapes");
  Tensor y = context.tensor_like(x.value);
  context.run("rotate")->rotate(x.value, angles, 1, {y});
  return context.result(std::move(y), [angles, dx = x.gradient](Context& c, const Tensor& dy) {
    const Target to_x = dx->target(c);
    c.run("rotate")->rotate(dy, angles, -1, to_x);
  });
}

Var dot_attention(Context& context, const Var& queries, const Var& keys, const Var& values, int heads, float scale,
                  const SequenceMask& sequences) {
  const DotAttention attention = checked(queries, keys, values, heads, scale);
  Tensor out = context.tensor_like(queries.value);
  Tensor saved;
  if (context.recording()) saved = context.scratch(context.backend().attention_saved_size(sequences.view(), heads));
  context.run("attention")->attention(attention, sequences.view(), out, saved);
  return context.result(std::move(out), [=](Context& c, const Tensor& d_out) {
    const DotAttentionGradients gradients{d_out, queries.gradient->sum(c), keys.gradient->sum(c),
                                          values.gradient->sum(c)};
    c.run("attention, backward")->attention_backward(attention, sequences.view(), saved, gradients);
  });
}

Var dot_attention(Context& context, const Var& queries, const Var& keys, const Var& values, int heads, float scale,
                  const PairList& pairs) {
  expect(!context.recording(), "dot_attention over pairs has no gradient");
  expect(queries.rows() == pairs.query_count(), "dot_attention: pairs");
  Tensor out = context.tensor_like(queries.value);
  context.run("attention")->pair_attention(checked(queries, keys, values, heads, scale), pairs.view(), out);
  return context.variable(std::move(out));
}

Var pair_dot(Context& context, const Var& queries, const Var& keys, const PairList& pairs) {
  check_pairing(queries, keys, pairs);
  Tensor scores = context.tensor(pairs.count(), 1);
  context.run("pair dot")->pair_dot(queries.value, keys.value, pairs.view(), scores);
  return context.result(std::move(scores), [=](Context& c, const Tensor& d_scores) {
    const Target d_queries = queries.gradient->target(c);
    c.run("pair read")->pair_read(d_scores, keys.value, pairs.view(), d_queries);
    const View d_keys = keys.gradient->sum(c);
    c.run("pair spread")->pair_spread(d_scores, queries.value, pairs.view(), d_keys);
  });
}

Var pair_product(Context& context, const Var& queries, const Var& keys, const PairList& pairs) {
  check_pairing(queries, keys, pairs);
  Tensor out = context.tensor(pairs.count(), queries.cols());
  context.run("pair product")->pair_product(queries.value, keys.value, pairs.view(), out);
  return context.result(std::move(out), [=](Context& c, const Tensor& d_out) {
    const View d_queries = queries.gradient->sum(c);
    const View d_keys = keys.gradient->sum(c);
    c.run("pair product, backward")
        ->pair_product_backward(queries.value, keys.value, pairs.view(), d_out, d_queries, d_keys);
  });
}

Var pair_additive(Context& context, const Var& queries, const Var& keys, const Var& v, const PairList& pairs) {
  check_pairing(queries, keys, pairs);
  expect(v.rows() == 1 && v.cols() == keys.cols(), "pair_additive: v");
  Tensor scores = context.tensor(pairs.count(), 1);
  context.run("pair additive")->pair_additive(queries.value, keys.value, v.value, pairs.view(), scores);
  return context.result(std::move(scores), [=](Context& c, const Tensor& d_scores) {
    const View d_queries = queries.gradient->sum(c);
    const View d_keys = keys.gradient->sum(c);
    const View d_v = v.gradient->sum(c);
    c.run("pair additive, backward")
        ->pair_additive_backward(queries.value, keys.value, v.value, pairs.view(), d_scores, d_queries, d_keys, d_v);
  });
}

Var pair_softmax(Context& context, const Var& scores, const PairList& pairs) {
  const Var column = dense_column(context, scores, pairs);
  const Tensor weights = context.tensor_like(column.value);
  context.run("pair softmax")->pair_softmax(column.value, pairs.view(), weights);
  return context.result(weights, [weights, pairs, d_scores = column.gradient](Context& c, Tensor d) {
    c.run("pair softmax")->pair_softmax_backward(weights, pairs.view(), d);
    d_scores->absorb(c, std::move(d));
  });
}

Var pair_entmax(Context& context, Entmax function, const Var& scores, const PairList& pairs) {
  const Var column = dense_column(context, scores, pairs);
  const Tensor weights = context.tensor_like(column.value);
  context.run("pair entmax")->pair_entmax(function, column.value, pairs.view(), weights);
  return context.result(weights, [function, weights, pairs, d_scores = column.gradient](Context& c, Tensor d) {
    c.run("pair entmax")->pair_entmax_backward(function, weights, pairs.view(), d);
    d_scores->absorb(c, std::move(d));
  });
}

Var pair_read(Context& context, const Var& weights, const Var& values, const PairList& pairs) {
  const Var column = dense_column(context, weights, pairs);
  Tensor out = context.tensor(pairs.query_count(), values.cols());
  context.run("pair read")->pair_read(column.value, values.value, pairs.view(), {out});
  return context.result(std::move(out), [=](Context& c, const Tensor& d_out) {
    Tensor d_weights = c.tensor_like(column.value);
    c.run("pair dot")->pair_dot(d_out, values.value, pairs.view(), d_weights);
    column.gradient->absorb(c, std::move(d_weights));
    const View d_values = values.gradient->sum(c);
    c.run("pair spread")->pair_spread(column.value, d_out, pairs.view(), d_values);
  });
}

Var pair_spread(Context& context, const Var& weights, const Var& queries, const PairList& pairs, int key_count) {
  const Var column = dense_column(context, weights, pairs);
  Tensor out = context.filled(key_count, queries.cols(), 0);
  context.run("pair spread")->pair_spread(column.value, queries.value, pairs.view(), out);
  return context.result(std::move(out), [=](Context& c, const Tensor& d_out) {
    Tensor d_weights = c.tensor_like(column.value);
    c.run("pair dot")->pair_dot(queries.value, d_out, pairs.view(), d_weights);
    column.gradient->absorb(c, std::move(d_weights));
    const Target d_queries = queries.gradient->target(c);
    c.run("pair read")->pair_read(column.value, d_out, pairs.view(), d_queries);
  });
}

}  // namespace heed
