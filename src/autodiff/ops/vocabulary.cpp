#include "autodiff/ops/general.hpp"
#include "autodiff/ops/layers.hpp"
#include "base/error.hpp"

namespace heed {

Var embed(Context& context, Parameter table, const Indices& ids) {
  const Weight& weight = context.weight(table);
  const int words = weight.var ? weight.var.rows() : weight.packed.cols;
  for (const int id : ids) expect(id < words, "embed: an id is outside the vocabulary");
  if (weight.var) return gather(context, weight.var, ids);
  Tensor rows = context.tensor(ids.count(), weight.packed.depth);
  context.run("gather")->gather_packed(weight.packed, ids, rows);
  return context.variable(std::move(rows));
}

void output_loss(Context& context, const Var& hidden, const Var& weight, const Var& bias, const Indices& targets,
                 float smoothing, const View& total) {
  const OutputLoss loss{hidden.value, weight.value, bias.value, targets, smoothing};
  expect(loss.weights.cols == hidden.cols() && std::ssize(targets) == hidden.rows(), "output_loss: shapes");
  const Tensor scratch = context.scratch(context.backend().output_loss_scratch_size(loss));
  if (!context.recording()) return context.run("output layer and loss")->output_loss(loss, nullptr, scratch, total);

  Tensor d_hidden = context.tensor_like(hidden.value);
  const OutputLossGradients gradients{d_hidden, weight.gradient->sum(context), bias.gradient->sum(context)};
  context.run("output layer and loss")->output_loss(loss, &gradients, scratch, total);
  hidden.gradient->absorb(context, std::move(d_hidden));
}

}  // namespace heed
