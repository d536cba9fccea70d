#pragma once

#include <cstdint>

#include "autodiff/context.hpp"

// Fused operations that use parameters, each with its gradient.
namespace heed {

/// activation(x weight' + bias). There may be no bias.
Var linear(Context& context, const Var& x, Parameter weight, Parameter bias,
           Activation activation = Activation::identity);

/// Rows of an embedding table; zeros for a negative id.
Var embed(Context& context, Parameter table, const Indices& ids);

/// One place where a model drops values.
struct Dropout {
  float rate = 0;
  uint64_t site = 0;
};

/// `row_keys` tell a batch's tokens apart, so that a mask does not depend on how the batch is shared out.
Var dropout(Context& context, const Var& x, const Dropout& where, const Indices& row_keys);

struct NormParameters {
  Parameter gain;
  Parameter bias;
  float epsilon;
};

struct SumAndNorm {
  Var sum;
  Var normed;
};

/// sum = residual + dropout(branch), and its layer normalisation. There may be no residual.
SumAndNorm residual_norm(Context& context, const Var& residual, const Var& branch, const Dropout& where,
                         const Indices& row_keys, const NormParameters& norm);

/// The sum over rows of the label-smoothed cross-entropy of softmax(hidden weight' + bias). It ends a computation:
/// when recording it also gives its inputs their gradients, from which Context::backward() goes on.
double output_loss(Context& context, const Var& hidden, const Var& weight, const Var& bias,
                   std::span<const int> targets, float smoothing);

}  // namespace heed
