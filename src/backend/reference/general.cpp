// The small general operations, and the optimiser's passes over the weights.
#include <cmath>
#include <numbers>

#include "backend/reference/maps.hpp"

namespace heed {
namespace {

FloatArray logistic(const ArrayRef& x) { return 1 / (1 + (-x).exp()); }

/// Returns the standard normal distribution function.
FloatArray normal_cdf(const ArrayRef& x) {
  return x.unaryExpr([](float value) { return std::erfc(-value / std::numbers::sqrt2_v<float>) / 2; });
}

/// Returns f'(x). `saved` is x if slope_needs_input(f), and otherwise it is f(x).
constexpr float root_of_two_over_pi = 0.7978845608F;
FloatArray gelu_inner_tanh(const ArrayRef& x) { return (root_of_two_over_pi * (x + 0.044715F * x.cube())).tanh(); }

FloatArray slope(Activation function, const ArrayRef& saved) {
  switch (function) {
    case Activation::identity:
      break;
    case Activation::relu:
      return (saved > 0).cast<float>();
    case Activation::gelu:
      return normal_cdf(saved) + saved * (-saved.square() / 2).exp() / std::sqrt(2 * std::numbers::pi_v<float>);
    case Activation::swish:
      return logistic(saved) * (1 + saved * (1 - logistic(saved)));
    case Activation::tanh:
      return 1 - saved.square();
    case Activation::sigmoid:
      return saved * (1 - saved);
    case Activation::exp:
      return saved;
    case Activation::gelu_tanh: {
      const FloatArray t = gelu_inner_tanh(saved);
      return (1 + t + saved * (1 - t.square()) * root_of_two_over_pi * (1 + 3 * 0.044715F * saved.square())) / 2;
    }
    case Activation::log:
      return 1 / saved;
    case Activation::sqrt:
      return (saved == 0).select(0, 0.5F / saved);
    case Activation::abs:
      return saved.sign();
    case Activation::reciprocal:
      return -saved.square();
    case Activation::elu_plus_one:
      return saved.min(1);
  }
  return FloatArray::Ones(saved.rows(), saved.cols());
}

FloatArray power(const ArrayRef& a, const ArrayRef& b) {
  return a.binaryExpr(b, [](float base, float exponent) { return std::pow(base, exponent); });
}

/// Returns 1 where the minimum or the maximum is `a`, and 0 where it is b. A NaN is passed on.
FloatArray picks_first(Combination function, const ArrayRef& a, const ArrayRef& b) {
  const FloatArray lead = function == Combination::maximum ? FloatArray(a - b) : FloatArray(b - a);
  return (lead < 0 || b.isNaN()).select(0, FloatArray::Ones(a.rows(), a.cols()));
}

}  // namespace

FloatArray activated(Activation function, const ArrayRef& x) {
  switch (function) {
    case Activation::identity:
      break;
    case Activation::relu:
      return (x < 0).select(0, x);
    case Activation::gelu:
      return x * normal_cdf(x);
    case Activation::swish:
      return x * logistic(x);
    case Activation::tanh:
      return x.tanh();
    case Activation::sigmoid:
      return logistic(x);
    case Activation::exp:
      return x.exp();
    case Activation::gelu_tanh:
      return x * (1 + gelu_inner_tanh(x)) / 2;
    case Activation::log:
      return x.log();
    case Activation::sqrt:
      return x.sqrt();
    case Activation::abs:
      return x.abs();
    case Activation::reciprocal:
      return 1 / x;
    case Activation::elu_plus_one:
      return (x > 0).select(x + 1, x.exp());
  }
  return x;
}

void ReferenceBackend::fill(const View& x, float value) { array(x).setConstant(value); }

void ReferenceBackend::axpby(float a, const View& x, float b, const View& y) {
  for (int i = 0; i < y.rows; ++i) {
    const auto from = row(x, x.rows == 1 ? 0 : i);
    if (b == 0) {
      row(y, i) = a * from;
    } else {
      row(y, i) = a * from + b * row(y, i);
    }
  }
}

void ReferenceBackend::multiply(const View& a, const View& b, const Target& out) {
  const FloatArray factor = b.cols == a.cols ? FloatArray(array(b)) : FloatArray(column(b).replicate(1, a.cols));
  put(array(out.view), array(a) * factor, out.accumulate);
}

void ReferenceBackend::apply(Activation function, const View& x, const View& y) {
  array(y) = activated(function, array(x));
}

void ReferenceBackend::apply_backward(Activation function, const View& saved, const View& gradient) {
  array(gradient) *= slope(function, array(saved));
}

void ReferenceBackend::combine(Combination function, const View& a, const View& b, const View& out) {
  if (function == Combination::power) {
    array(out) = power(array(a), array(b));
  } else {
    array(out) = (picks_first(function, array(a), array(b)) > 0).select(array(a), array(b));
  }
}

void ReferenceBackend::combine_backward(Combination function, const View& a, const View& b, const View& a_gradient,
                                        const View& b_gradient) {
  const FloatArray x = array(a);
  const FloatArray y = array(b);
  if (function == Combination::power) {
    array(a_gradient) *= (x == 0 && y != 1).select(0, y * power(x, y - 1));
    array(b_gradient) *= (x <= 0).select(0, power(x, y) * x.log());
  } else {
    array(a_gradient) *= picks_first(function, x, y);
    array(b_gradient) *= 1 - picks_first(function, x, y);
  }
}

void ReferenceBackend::sum_rows(const View& x, const Target& row) {
  put(array(row.view), FloatArray(array(x).colwise().sum()), row.accumulate);
}

void ReferenceBackend::sum_columns(const View& x, const View& column) { array(column) = array(x).rowwise().sum(); }

void ReferenceBackend::gather(const View& table, const IndexView& indices, const View& out) {
  const std::span<const int> from = indices;
  for (int i = 0; i < out.rows; ++i) {
    if (from[i] < 0) {
      row(out, i).setZero();
    } else {
      row(out, i) = row(table, from[i]);
    }
  }
}

void ReferenceBackend::scatter(const View& rows, const IndexView& indices, const View& table) {
  const std::span<const int> to = indices;
  for (int i = 0; i < rows.rows; ++i) row(table, to[i]) = row(rows, i);
}

void ReferenceBackend::scatter_add(const View& rows, const IndexView& indices, const View& table) {
  const std::span<const int> to = indices;
  for (int i = 0; i < rows.rows; ++i) {
    if (to[i] >= 0) row(table, to[i]) += row(rows, i);
  }
}

void ReferenceBackend::sum_and_square(std::span<const View> terms, const View& squared_norm) {
  for (const View& term : terms.subspan(1)) array(terms[0]) += array(term);
  *elements<double>(squared_norm) = array(terms[0]).square().cast<double>().sum();
}

void ReferenceBackend::normalize_rows(const View& x, float length, double epsilon) {
  for (int i = 0; i < x.rows; ++i) {
    const double divisor = std::sqrt(row(x, i).square().cast<double>().sum()) + epsilon;
    if (divisor > 0) row(x, i) *= static_cast<float>(length / divisor);
  }
}

void ReferenceBackend::adam(const AdamStep& step, const View& gradient, const View& m, const View& v,
                            const View& weights) {
  const FloatArray g = step.gradient_scale * array(gradient);
  array(m) = step.beta1 * array(m) + (1 - step.beta1) * g;
  array(v) = step.beta2 * array(v) + (1 - step.beta2) * g.square();
  const FloatArray direction = array(m) / ((array(v) / step.v_correction).sqrt() + step.epsilon);
  array(weights) = step.keep * array(weights) - step.rate * direction;
}

}  // namespace heed
