#include "autodiff/ops/layers.hpp"
#include "base/error.hpp"
#include "base/random.hpp"

namespace heed {
namespace {

DropoutMask mask_for(const Context& context, const Dropout& where, const Indices& row_keys, int rows) {
  if (!context.dropout_key || where.rate == 0) return {};
  expect(row_keys.count() == rows, "dropout: needs a key for each row");
  return {where.rate, mix(*context.dropout_key, where.site), row_keys};
}

}  // namespace

Var dropout(Context& context, const Var& x, const Dropout& where, const Indices& row_keys) {
  const DropoutMask mask = mask_for(context, where, row_keys, x.rows());
  if (mask.rate == 0) return x;
  Tensor y = context.tensor_like(x.value);
  context.run("dropout")->dropout(x.value, mask, y);
  return context.result(std::move(y), [mask, kept_alive = row_keys, dx = x.gradient](Context& c, Tensor dy) {
    c.run("dropout")->dropout(dy, mask, dy);
    dx->absorb(c, std::move(dy));
  });
}

SumAndNorm residual_norm(Context& context, const Var& residual, const Var& branch, const Dropout& where,
                         const Indices& row_keys, const NormParameters& norm) {
  expect(!residual || (residual.rows() == branch.rows() && residual.cols() == branch.cols()), "residual_norm: shapes");
  expect(context[norm.gain].cols() == branch.cols(), "residual_norm: gain");
  SumAndNorm out{context.variable(context.tensor_like(branch.value)),
                 context.variable(context.tensor_like(branch.value))};
  const Tensor moments = context.tensor(branch.rows(), 2);
  const ResidualNorm kernel{mask_for(context, where, row_keys, branch.rows()),
                            context[norm.gain].value,
                            norm.bias ? View(context[norm.bias].value) : View{},
                            norm.epsilon,
                            out.sum.value,
                            moments};
  context.run("dropout, residual and norm")->residual_norm(residual.value, branch.value, kernel, out.normed.value);

  context.record([kernel, norm, kept_alive = std::pair(moments, row_keys), sum = out.sum,
                  d_normed = out.normed.gradient, d_residual = residual.gradient,
                  d_branch = branch.gradient](Context& c) {
    // The branch's gradient is written over the one that it is made from.
    const View reused = d_normed->sum(c);
    const ResidualNormGradients gradients{reused, sum.gradient->target(c), reused, c[norm.gain].gradient->sum(c),
                                          norm.bias ? c[norm.bias].gradient->sum(c) : View{}};
    c.run("dropout, residual and norm, backward")->residual_norm_backward(kernel, gradients);
    d_branch->absorb(c, d_normed->take());
    if (d_residual) d_residual->absorb(c, sum.gradient->take());
  });
  return out;
}

}  // namespace heed
