// The kernels that work element by element. tensor/backend.hpp and tensor/kinds.hpp have their formulas.

// These are in the order of the host's enumerations.
enum {
  is_identity,
  is_relu,
  is_gelu,
  is_swish,
  is_tanh,
  is_sigmoid,
  is_exp,
  is_log,
  is_sqrt,
  is_abs,
  is_reciprocal,
  is_elu_plus_one,
  is_gelu_tanh
};
enum { is_power, is_minimum, is_maximum };

FUNCTION float logistic(float x) { return 1 / (1 + exp(-x)); }
FUNCTION float normal_cdf(float x) { return erfc(-0.70710678F * x) / 2; }
FUNCTION float gelu_inner_tanh(float x) { return tanh(0.79788456F * (x + 0.044715F * x * x * x)); }

FUNCTION float activated(int function, float x) {
  if (function == is_relu) return x < 0 ? 0 : x;
  if (function == is_gelu) return x * normal_cdf(x);
  if (function == is_swish) return x * logistic(x);
  if (function == is_tanh) return tanh(x);
  if (function == is_sigmoid) return logistic(x);
  if (function == is_exp) return exp(x);
  if (function == is_log) return log(x);
  if (function == is_sqrt) return sqrt(x);
  if (function == is_abs) return fabs(x);
  if (function == is_reciprocal) return 1 / x;
  if (function == is_elu_plus_one) return x > 0 ? x + 1 : exp(x);
  if (function == is_gelu_tanh) return x * (1 + gelu_inner_tanh(x)) / 2;
  return x;
}

/// `s` is x or f(x), as slope_needs_input() says.
FUNCTION float slope(int function, float s) {
  if (function == is_relu) return s > 0 ? 1.0F : 0.0F;
  if (function == is_gelu) return normal_cdf(s) + 0.39894228F * s * exp(-s * s / 2);
  if (function == is_swish) return logistic(s) * (1 + s * (1 - logistic(s)));
  if (function == is_tanh) return 1 - s * s;
  if (function == is_sigmoid) return s * (1 - s);
  if (function == is_exp) return s;
  if (function == is_log) return 1 / s;
  if (function == is_sqrt) return s == 0 ? 0 : 0.5F / s;
  if (function == is_abs) return s > 0 ? 1.0F : s < 0 ? -1.0F : 0.0F;
  if (function == is_reciprocal) return -s * s;
  if (function == is_elu_plus_one) return s > 1 ? 1 : s;
  if (function != is_gelu_tanh) return 1;
  const float t = gelu_inner_tanh(s);
  return (1 + t + s * (1 - t * t) * 0.79788456F * (1 + 3 * 0.044715F * s * s)) / 2;
}

FUNCTION int picks_first(int function, float a, float b) {
  return !((function == is_maximum ? a - b : b - a) < 0 || b != b);
}

KERNEL fill(int rows, int cols, MATRIX(x), float value) { EACH_ELEMENT(rows, cols) AT(x, i, j) = value; }

/// Elements of any type are copied as words, since a float's copy may change the bits of a NaN.
KERNEL copy_words(int rows, int cols, MATRIX_OF(uint, from), MATRIX_OF(uint, to)) {
  EACH_ELEMENT(rows, cols) AT(to, i, j) = AT(from, i, j);
}

/// x is [rows, cols]. Each group turns a tile in shared memory, so that it both reads and writes along rows.
KERNEL transpose(int rows, int cols, MATRIX(x), MATRIX(turned)) {
  SHARED float tile[tile_side][tile_side + 1];
  const int across = (cols + tile_side - 1) / tile_side;
  const int top = GROUP / across * tile_side;
  const int left = GROUP % across * tile_side;
  const int r = THREAD / tile_side;
  const int c = THREAD % tile_side;
  tile[r][c] = top + r < rows && left + c < cols ? AT(x, top + r, left + c) : 0;
  BARRIER;
  if (left + r < cols && top + c < rows) AT(turned, left + r, top + c) = tile[c][r];
}

KERNEL axpby(int rows, int cols, float a, MATRIX(x), float b, MATRIX(y)) {
  EACH_ELEMENT(rows, cols) AT(y, i, j) = b == 0 ? a * AT(x, i, j) : a * AT(x, i, j) + b * AT(y, i, j);
}

KERNEL add_bias(int rows, int cols, MATRIX(bias), int function, MATRIX(y)) {
  EACH_ELEMENT(rows, cols) {
    const float sum = AT(y, i, j) + (GIVEN(bias) ? AT(bias, 0, j) : 0);
    AT(y, i, j) = function == is_relu && sum < 0 ? 0 : sum;
  }
}

KERNEL multiply(int rows, int cols, MATRIX(a), MATRIX(b), int b_is_column, MATRIX(out), int accumulate) {
  EACH_ELEMENT(rows, cols)
  AT(out, i, j) = AT(a, i, j) * AT(b, i, b_is_column ? 0 : j) + (accumulate ? AT(out, i, j) : 0);
}

KERNEL apply(int rows, int cols, int function, MATRIX(x), MATRIX(y)) {
  EACH_ELEMENT(rows, cols) AT(y, i, j) = activated(function, AT(x, i, j));
}

KERNEL apply_backward(int rows, int cols, int function, MATRIX(saved), MATRIX(gradient)) {
  EACH_ELEMENT(rows, cols) AT(gradient, i, j) *= slope(function, AT(saved, i, j));
}

KERNEL combine(int rows, int cols, int function, MATRIX(a), MATRIX(b), MATRIX(out)) {
  EACH_ELEMENT(rows, cols) {
    const float x = AT(a, i, j);
    const float y = AT(b, i, j);
    AT(out, i, j) = function == is_power ? pow(x, y) : picks_first(function, x, y) ? x : y;
  }
}

KERNEL combine_backward(int rows, int cols, int function, MATRIX(a), MATRIX(b), MATRIX(d_a), MATRIX(d_b)) {
  EACH_ELEMENT(rows, cols) {
    const float x = AT(a, i, j);
    const float y = AT(b, i, j);
    const float first = picks_first(function, x, y) ? 1.0F : 0.0F;
    AT(d_a, i, j) *= function != is_power ? first : x == 0 && y != 1 ? 0 : y * pow(x, y - 1);
    AT(d_b, i, j) *= function != is_power ? 1 - first : x <= 0 ? 0 : pow(x, y) * log(x);
  }
}

KERNEL gather(int rows, int cols, MATRIX(table), LIST(indices), MATRIX(out)) {
  EACH_ELEMENT(rows, cols) AT(out, i, j) = ITEM(indices, i) < 0 ? 0 : AT(table, ITEM(indices, i), j);
}

KERNEL scatter(int rows, int cols, MATRIX(x), LIST(indices), MATRIX(table)) {
  EACH_ELEMENT(rows, cols) AT(table, ITEM(indices, i), j) = AT(x, i, j);
}

/// Here an element is a pair of columns, so `cols` is half of x's.
KERNEL rotate_pairs(int rows, int cols, MATRIX(x), MATRIX(angles), int pairs_a_head, float direction, MATRIX(out),
                    int accumulate) {
  EACH_ELEMENT(rows, cols) {
    const int m = j % pairs_a_head;
    const int first = 2 * j - m;
    const int second = first + pairs_a_head;
    const float sine = direction * AT(angles, i, m);
    const float cosine = AT(angles, i, pairs_a_head + m);
    const float a = AT(x, i, first);
    const float b = AT(x, i, second);
    AT(out, i, first) = a * cosine - b * sine + (accumulate ? AT(out, i, first) : 0);
    AT(out, i, second) = b * cosine + a * sine + (accumulate ? AT(out, i, second) : 0);
  }
}

KERNEL adam(int rows, int cols, float gradient_scale, float beta1, float beta2, float epsilon, float rate,
            float v_correction, float keep, MATRIX(gradient), MATRIX(m), MATRIX(v), MATRIX(weights)) {
  EACH_ELEMENT(rows, cols) {
    const float g = gradient_scale * AT(gradient, i, j);
    const float mean = beta1 * AT(m, i, j) + (1 - beta1) * g;
    const float square = beta2 * AT(v, i, j) + (1 - beta2) * g * g;
    AT(m, i, j) = mean;
    AT(v, i, j) = square;
    AT(weights, i, j) = keep * AT(weights, i, j) - rate * (mean / (sqrt(square / v_correction) + epsilon));
  }
}
