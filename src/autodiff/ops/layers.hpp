#pragma once

#include <cstdint>

#include "autodiff/context.hpp"

// Fused operations that use parameters, each with its gradient. T counts tokens, D is the model's width, and V counts
// the vocabulary's pieces.
namespace heed {

/// Returns activation(x weight' + bias), as [T, out]. x is [T, in], weight is [out, in], and bias is [1, out] or none.
Var linear(Context& context, const Var& x, Parameter weight, Parameter bias,
           Activation activation = Activation::identity);

/// Returns [T, D], with the row of the table [V, D] for each of T ids, or zeros for a negative id.
Var embed(Context& context, Parameter table, const Indices& ids);

/// One place where a model drops values. The site keeps its masks apart from those of the other places.
struct Dropout {
  float rate = 0;
  uint64_t site = 0;
};

/// While training, zeroes a share of x [T, D] and divides the rest by 1 - rate. The T `row_keys` tell a batch's tokens
/// apart, so that a mask does not depend on how the batch is shared out.
Var dropout(Context& context, const Var& x, const Dropout& where, const Indices& row_keys);

/// The gain and the bias are [1, D]. Without a bias the mean counts as 0, which makes it RMS normalisation.
struct NormParameters {
  Parameter gain;
  Parameter bias;
  float epsilon;
};

/// Both are [T, D].
struct SumAndNorm {
  Var sum;
  Var normed;
};

/// Computes a residual sum and its layer normalisation in one pass:
///   sum    = residual + dropout(branch)
///   normed = (sum - mean) / sqrt(variance + epsilon) * gain + bias, with the mean and variance of each row
/// branch is [T, D]. So is the residual, if there is one.
SumAndNorm residual_norm(Context& context, const Var& residual, const Var& branch, const Dropout& where,
                         const Indices& row_keys, const NormParameters& norm);

/// Adds the label-smoothed cross-entropy of T targets to `total`, which is one float64:
///   log p = log_softmax(hidden weight' + bias)
///   loss  = -sum over t of ((1 - smoothing) log p[t, targets[t]] + smoothing * mean(log p[t]))
/// hidden is [T, D], weight is [V, D], and bias is [1, V]. This ends a computation: when recording, it also gives its
/// inputs their gradients, from which Context::backward() goes on.
void output_loss(Context& context, const Var& hidden, const Var& weight, const Var& bias, const Indices& targets,
                 float smoothing, const View& total);

}  // namespace heed
