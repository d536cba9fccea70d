// The output layer, with its loss or its search for the likeliest tokens.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "backend/reference/maps.hpp"
#include "base/token_score.hpp"

namespace heed {
namespace {

/// Logits exist for so many tokens at a time.
constexpr int tokens_at_once = 128;

FloatRow log_softmax(const FloatRow& logits) {
  const FloatRow shifted = logits - logits.maxCoeff();
  return shifted - std::log(shifted.exp().sum());
}

}  // namespace

size_t ReferenceBackend::output_loss_scratch_size(const OutputLoss& /*loss*/) { return 0; }

void ReferenceBackend::output_loss(const OutputLoss& loss, const OutputLossGradients* gradients,
                                   const View& /*scratch*/, const View& total) {
  const FloatArray weights_turned = array(loss.weights).transpose();
  const std::span<const int> targets = loss.targets;
  for (int first = 0; first < loss.hidden.rows; first += tokens_at_once) {
    const int count = std::min(tokens_at_once, loss.hidden.rows - first);
    const ArrayMap hidden = array(loss.hidden.row_range(first, count));
    const FloatArray products = matrix_product(hidden, weights_turned, precision_);
    FloatArray d_logits(count, loss.weights.rows);
    for (int t = 0; t < count; ++t) {
      const FloatRow log_p = log_softmax(products.row(t) + row(loss.bias));
      FloatRow smoothed_target = FloatRow::Constant(log_p.size(), loss.smoothing / static_cast<float>(log_p.size()));
      smoothed_target[targets[first + t]] += 1 - loss.smoothing;
      *elements<double>(total) -= (smoothed_target * log_p).cast<double>().sum();
      d_logits.row(t) = log_p.exp() - smoothed_target;
    }
    if (gradients == nullptr) continue;
    array(gradients->hidden.row_range(first, count)) = matrix_product(d_logits, array(loss.weights), precision_);
    if (const int learning = gradients->weights.rows; learning > 0) {
      array(gradients->weights) +=
          matrix_product(FloatArray(d_logits.rightCols(learning).transpose()), hidden, precision_);
    }
    row(gradients->bias) += d_logits.colwise().sum();
  }
}

void ReferenceBackend::top_k(const View& hidden, const Packed& weights, const View& bias, const TopK& out) {
  const std::span<const int> wanted = out.wanted;
  FloatArray products;
  for (int t = 0; t < hidden.rows; ++t) {
    if (t % tokens_at_once == 0) {
      products = times_packed(hidden.row_range(t, std::min(tokens_at_once, hidden.rows - t)), weights);
    }
    FloatRow log_p = log_softmax(products.row(t % tokens_at_once) + row(bias));
    for (int i = 0; i < out.wanted_a_row(); ++i) {
      const int token = wanted[t * out.wanted_a_row() + i];
      if (token >= 0) row(out.wanted_log_probabilities, t)[i] = log_p[token];
    }
    if (out.k() == 0) continue;
    for (const int token : out.barred) log_p[token] = std::numeric_limits<float>::lowest();

    std::vector<TokenScore> best(out.k(), {0, std::numeric_limits<float>::lowest()});
    for (int token = 0; token < weights.cols; ++token) keep_if_better(best, {token, log_p[token]});
    for (int rank = 0; rank < out.k(); ++rank) {
      elements<int>(out.tokens.row_range(t, 1))[rank] = best[rank].token;
      row(out.log_probabilities, t)[rank] =
          best[rank].log_probability > std::numeric_limits<float>::lowest() ? best[rank].log_probability : NAN;
    }
  }
}

}  // namespace heed
