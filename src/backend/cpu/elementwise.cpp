// This file has the small general operations, and the optimiser's passes over the weights.
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace heed::HWY_NAMESPACE {
namespace {

/// Calls body(row, chunk) over a matrix of this shape.
template <typename Body>
HWY_INLINE void each_element(const View& shape, const Body& body) {
  const int rows = shape.rows;
  const int cols = shape.cols;
  for (int i = 0; i < rows; ++i) each_chunk(cols, [&](Chunk at) HEED_SIMD { body(i, at); });
}

/// Makes one long row of each of some matrices of one shape, if they are dense and too narrow to fill a vector.
template <typename... Views>
HWY_INLINE void lengthen(Views&... views) {
  if (((views.stride == views.cols && views.cols < lanes && views.rows > 1) && ...)) {
    ((views = views.reshaped(static_cast<int>(views.size()))), ...);
  }
}

/// Computes y = f(x, y), both [M, N].
template <typename Formula>
HWY_INLINE void update(View x, View y, const Formula& formula) {
  lengthen(x, y);
  each_element(y, [&](int i, Chunk at)
                      HEED_SIMD { at.store(formula(at.load(row_of(x, i)), at.load(row_of(y, i))), row_of(y, i)); });
}

/// Applies a function of the standard library that is too rarely used to be worth a polynomial.
template <typename Function>
HWY_INLINE Vec each_lane(Vec a, Vec b, const Function& function) {
  float first[lanes];
  float second[lanes];
  store(a, first);
  store(b, second);
  for (int i = 0; i < lanes; ++i) first[i] = function(first[i], second[i]);
  return load(first);
}

HWY_INLINE Vec log(Vec x) {
  return each_lane(x, x, [](float value, float /*same*/) { return std::log(value); });
}

HWY_INLINE Vec power(Vec a, Vec b) {
  return each_lane(a, b, [](float base, float exponent) { return std::pow(base, exponent); });
}

/// Tells where the minimum or the maximum is b. A NaN is passed on.
HWY_INLINE hn::Mask<Floats> picks_second(Combination function, Vec a, Vec b) {
  return hn::Or(function == Combination::maximum ? a < b : b < a, hn::Not(hn::Eq(b, b)));
}

// (1 + tanh(z)) / 2 is sigmoid(2 z), so gelu_tanh is x sigmoid(x (a + b x^2)).
constexpr float gelu_a = 1.5957691216F;
constexpr float gelu_b = gelu_a * 0.044715F;
HWY_INLINE Vec gelu_gate(Vec x) { return sigmoid(x * hn::MulAdd(x * x, splat(gelu_b), splat(gelu_a))); }

/// Returns the standard normal distribution function, to 1e-7 (Abramowitz and Stegun 1964, 7.1.26).
HWY_INLINE Vec normal_below(Vec x) {
  const Vec t = splat(1) / hn::MulAdd(hn::Abs(x), splat(0.3275911F * 0.70710678F), splat(1));
  Vec p = hn::MulAdd(splat(1.061405429F), t, splat(-1.453152027F));
  p = hn::MulAdd(p, t, splat(1.421413741F));
  p = hn::MulAdd(p, t, splat(-0.284496736F));
  p = hn::MulAdd(p, t, splat(0.254829592F));
  const Vec tail = splat(0.5F) * p * t * exp_bounded(splat(-0.5F) * x * x);
  return hn::IfThenElse(x < zeros(), tail, splat(1) - tail);
}

HWY_INLINE Vec normal_density(Vec x) { return splat(0.39894228F) * exp_bounded(splat(-0.5F) * x * x); }

/// Adds the other parts to the first, and returns the squared norm of the sum.
double squared_norm_of_sum(std::span<const View> parts) {
  // Short runs keep the float sums accurate.
  constexpr size_t run_length = 4096;
  double total = 0;
  const size_t size = parts[0].size();
  for (size_t first = 0; first < size; first += run_length) {
    float* out = data_of(parts[0]) + first;
    Vec squares = zeros();
    each_chunk(static_cast<int>(std::min(run_length, size - first)), [&](Chunk at) HEED_SIMD {
      Vec sum = at.load(out);
      for (const View& part : parts.subspan(1)) sum += at.load(data_of(part) + first);
      if (parts.size() > 1) at.store(sum, out);
      squares = hn::MulAdd(sum, sum, squares);
    });
    total += sum_of(squares);
  }
  return total;
}

}  // namespace

void CpuBackend::fill(const View& x, float value) {
  View out = x;
  lengthen(out);
  each_element(out, [&](int i, Chunk at) HEED_SIMD { at.store(splat(value), row_of(out, i)); });
}

void CpuBackend::axpby(float a, const View& x, float b, const View& y) {
  View from = x;
  if (x.rows != y.rows) from.stride = 0;
  if (b == 0) return update(from, y, [&](Vec u, Vec /*v*/) HEED_SIMD { return splat(a) * u; });
  update(from, y, [&](Vec u, Vec v) HEED_SIMD { return hn::MulAdd(splat(a), u, splat(b) * v); });
}

void CpuBackend::multiply(const View& a, const View& b, const Target& out) {
  const bool one_column = b.cols != a.cols;
  View x = a;
  View y = b;
  View z = out.view;
  if (!one_column) lengthen(x, y, z);
  each_element(x, [&](int i, Chunk at) HEED_SIMD {
    const Vec factor = one_column ? splat(*row_of(y, i)) : at.load(row_of(y, i));
    at.put(at.load(row_of(x, i)) * factor, row_of(z, i), out.accumulate);
  });
}

void CpuBackend::apply(Activation function, const View& x, const View& y) {
  switch (function) {
    case Activation::identity:
      return axpby(1, x, 0, y);
    case Activation::relu:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return at_least(0, u); });
    case Activation::gelu:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return u * normal_below(u); });
    case Activation::swish:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return u * sigmoid(u); });
    case Activation::tanh:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return tanh(u); });
    case Activation::sigmoid:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return sigmoid(u); });
    case Activation::exp:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return exp(u); });
    case Activation::gelu_tanh:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return u * gelu_gate(u); });
    case Activation::log:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return log(u); });
    case Activation::sqrt:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return hn::Sqrt(u); });
    case Activation::abs:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return hn::Abs(u); });
    case Activation::reciprocal:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return splat(1) / u; });
    case Activation::elu_plus_one:
      return update(x, y, [](Vec u, Vec /*v*/) HEED_SIMD { return hn::IfThenElse(u > zeros(), u + splat(1), exp(u)); });
  }
}

void CpuBackend::apply_backward(Activation function, const View& saved, const View& gradient) {
  switch (function) {
    case Activation::identity:
      return;
    case Activation::relu:
      return update(saved, gradient, [](Vec y, Vec g) HEED_SIMD { return hn::IfThenElseZero(y > zeros(), g); });
    case Activation::gelu:
      return update(saved, gradient,
                    [](Vec x, Vec g) HEED_SIMD { return g * hn::MulAdd(x, normal_density(x), normal_below(x)); });
    case Activation::swish:
      return update(saved, gradient, [](Vec x, Vec g) HEED_SIMD {
        const Vec s = sigmoid(x);
        return g * s * hn::MulAdd(x, splat(1) - s, splat(1));
      });
    case Activation::tanh:
      return update(saved, gradient, [](Vec y, Vec g) HEED_SIMD { return g * hn::NegMulAdd(y, y, splat(1)); });
    case Activation::sigmoid:
      return update(saved, gradient, [](Vec y, Vec g) HEED_SIMD { return g * y * (splat(1) - y); });
    case Activation::exp:
      return update(saved, gradient, [](Vec y, Vec g) HEED_SIMD { return g * y; });
    case Activation::gelu_tanh:
      return update(saved, gradient, [](Vec x, Vec g) HEED_SIMD {
        const Vec s = gelu_gate(x);
        return g * hn::MulAdd(x * s * (splat(1) - s), hn::MulAdd(x * x, splat(3 * gelu_b), splat(gelu_a)), s);
      });
    case Activation::log:
      return update(saved, gradient, [](Vec x, Vec g) HEED_SIMD { return g / x; });
    case Activation::sqrt:
      return update(saved, gradient,
                    [](Vec y, Vec g) HEED_SIMD { return hn::IfThenZeroElse(y == zeros(), g / (y + y)); });
    case Activation::abs:
      return update(saved, gradient, [](Vec x, Vec g) HEED_SIMD {
        return hn::IfThenZeroElse(x == zeros(), hn::IfThenElse(x < zeros(), hn::Neg(g), g));
      });
    case Activation::reciprocal:
      return update(saved, gradient, [](Vec y, Vec g) HEED_SIMD { return hn::Neg(g * y * y); });
    case Activation::elu_plus_one:
      return update(saved, gradient, [](Vec y, Vec g) HEED_SIMD { return g * at_most(1, y); });
  }
}

void CpuBackend::combine(Combination function, const View& a, const View& b, const View& out) {
  axpby(1, b, 0, out);
  update(a, out, [&](Vec x, Vec y) HEED_SIMD {
    return function == Combination::power ? power(x, y) : hn::IfThenElse(picks_second(function, x, y), y, x);
  });
}

void CpuBackend::combine_backward(Combination function, const View& a, const View& b, const View& a_gradient,
                                  const View& b_gradient) {
  View first = a;
  View second = b;
  View d_first = a_gradient;
  View d_second = b_gradient;
  lengthen(first, second, d_first, d_second);
  each_element(first, [&](int i, Chunk at) HEED_SIMD {
    const Vec x = at.load(row_of(first, i));
    const Vec y = at.load(row_of(second, i));
    Vec in_y = hn::IfThenElseZero(picks_second(function, x, y), splat(1));
    Vec in_x = splat(1) - in_y;
    if (function == Combination::power) {
      in_x = hn::IfThenZeroElse(hn::AndNot(y == splat(1), x == zeros()), y * power(x, y - splat(1)));
      in_y = hn::IfThenZeroElse(x <= zeros(), power(x, y) * log(x));
    }
    at.store(at.load(row_of(d_first, i)) * in_x, row_of(d_first, i));
    at.store(at.load(row_of(d_second, i)) * in_y, row_of(d_second, i));
  });
}

void CpuBackend::sum_rows(const View& x, const Target& row) {
  if (!row.accumulate) fill(row.view, 0);
  // With a few rows at a time, memory is read nearly in order, and the sum is seldom stored.
  constexpr int rows_at_once = 8;
  const View from = x;
  for (int first = 0; first < from.rows; first += rows_at_once) {
    const int end = std::min(from.rows, first + rows_at_once);
    each_chunk(from.cols, [&](Chunk at) HEED_SIMD {
      Vec sum = zeros();
      for (int i = first; i < end; ++i) sum += at.load(row_of(from, i));
      at.add_to(sum, data_of(row.view));
    });
  }
}

void CpuBackend::sum_columns(const View& x, const View& column) {
  for (int i = 0; i < x.rows; ++i) {
    Vec sum = zeros();
    each_chunk(x.cols, [&](Chunk at) HEED_SIMD { sum += at.load(row_of(x, i)); });
    *row_of(column, i) = sum_of(sum);
  }
}

void CpuBackend::scatter_add(const View& rows, const IndexView& indices, const View& table) {
  for (int i = 0; i < rows.rows; ++i) {
    if (indices[i] < 0) continue;
    const float* from = row_of(rows, i);
    float* to = row_of(table, indices[i]);
    if (rows.cols == 1) {
      *to += *from;
    } else {
      each_chunk(rows.cols, [&](Chunk at) HEED_SIMD { at.add_to(at.load(from), to); });
    }
  }
}

void CpuBackend::sum_and_square(std::span<const View> terms, const View& squared_norm) {
  *data_of<double>(squared_norm) = squared_norm_of_sum(terms);
}

void CpuBackend::normalize_rows(const View& x, float length, double epsilon) {
  for (int i = 0; i < x.rows; ++i) {
    const View row = x.row_range(i, 1);
    const double divisor = std::sqrt(squared_norm_of_sum({&row, 1})) + epsilon;
    if (divisor > 0) axpby(static_cast<float>(length / divisor), row, 0, row);
  }
}

void CpuBackend::adam(const AdamStep& step, const View& gradient, const View& m, const View& v, const View& weights) {
  const AdamStep s = step;
  const float* g = data_of(gradient);
  float* mean = data_of(m);
  float* square = data_of(v);
  float* w = data_of(weights);
  each_chunk(static_cast<int>(weights.size()), [&](Chunk at) HEED_SIMD {
    const Vec slope = at.load(g) * splat(s.gradient_scale);
    const Vec first = hn::MulAdd(splat(s.beta1), at.load(mean), splat(1 - s.beta1) * slope);
    const Vec second = hn::MulAdd(splat(s.beta2), at.load(square), splat(1 - s.beta2) * slope * slope);
    const Vec direction = first / (hn::Sqrt(second * splat(1 / s.v_correction)) + splat(s.epsilon));
    at.store(first, mean);
    at.store(second, square);
    at.store(hn::NegMulAdd(splat(s.rate), direction, splat(s.keep) * at.load(w)), w);
  });
}

}  // namespace heed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
