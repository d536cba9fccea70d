// Sums along rows, down columns, and over whole matrices.

/// Returns the sum of `value` over the threads of a strip's column, to the first strip_cols threads.
FUNCTION float strip_sum(float value, IN_SHARED float* room) {
  BARRIER;
  room[THREAD] = value;
  BARRIER;
  float sum = 0;
  for (int i = THREAD; i < (THREAD < strip_cols ? group_threads : 0); i += strip_cols) sum += room[i];
  return sum;
}

/// Row p of `sums` gets the sum of the rows [p * band, (p + 1) * band) of x. If `moments` are given, x is the gradient
/// of a norm, and `weighted` gets the like sum of x times the norm's standardised input.
KERNEL sum_rows(int rows, int cols, int band, MATRIX(x), MATRIX(sums), int accumulate, MATRIX(input), MATRIX(moments),
                MATRIX(weighted)) {
  SHARED float room[group_threads];
  const int strips = (cols + strip_cols - 1) / strip_cols;
  const int p = GROUP / strips;
  const int j = GROUP % strips * strip_cols + THREAD % strip_cols;
  const int end = j < cols ? min((p + 1) * band, rows) : 0;
  float sum = 0;
  float weighted_sum = 0;
  for (int i = p * band + THREAD / strip_cols; i < end; i += group_threads / strip_cols) {
    sum += AT(x, i, j);
    if (GIVEN(moments)) weighted_sum += AT(x, i, j) * (AT(input, i, j) - AT(moments, i, 0)) * AT(moments, i, 1);
  }
  sum = strip_sum(sum, room);
  weighted_sum = strip_sum(weighted_sum, room);
  if (THREAD >= strip_cols || j >= cols) return;
  if (GIVEN(sums)) AT(sums, p, j) = sum + (accumulate ? AT(sums, p, j) : 0);
  if (GIVEN(weighted)) AT(weighted, p, j) = weighted_sum + (accumulate ? AT(weighted, p, j) : 0);
}

KERNEL sum_columns(int rows, int cols, MATRIX(x), MATRIX(column)) {
  SHARED float room[group_threads];
  float sum = 0;
  for (int j = LANE; j < (TEAM < rows ? cols : 0); j += team_lanes) sum += AT(x, TEAM, j);
  sum = team_sum(sum, room);
  if (TEAM < rows && LANE == 0) AT(column, TEAM, 0) = sum;
}

/// Each group leaves the sum over its own elements in `parts`.
KERNEL sum_squares(int rows, int cols, MATRIX(x), MATRIX(parts)) {
  SHARED float room[group_threads];
  float sum = 0;
  EACH_ELEMENT(rows, cols) sum += AT(x, i, j) * AT(x, i, j);
  sum = group_sum(sum, room);
  if (THREAD == 0) AT(parts, 0, GROUP) = sum;
}

/// One group adds up `parts`. Many cards have no float64, so the total's two words are made from a float's bits: its
/// exponent gets the wider bias, and its fraction more zeros.
KERNEL add_up(int count, MATRIX(parts), MATRIX_OF(uint, total), int accumulate) {
  SHARED float room[group_threads];
  float sum = 0;
  for (int i = THREAD; i < count; i += group_threads) sum += AT(parts, 0, i);
  sum = group_sum(sum, room);
  if (THREAD != 0) return;
  const uint sign = 0x80000000U;
  const uint rebias = 1023 - 127;
  if (accumulate) {
    const uint high = AT(total, 0, 1);
    const uint wide = high >> 20 & 0x7ffU;
    const uint narrow = wide == 0x7ffU ? 0xffU : wide - rebias;
    if (wide > rebias) sum += as_float((high & sign) | narrow << 23 | (high & 0xfffffU) << 3 | AT(total, 0, 0) >> 29);
  }
  const uint bits = as_uint(sum);
  const uint exponent = bits >> 23 & 0xffU;
  const uint fraction = exponent == 0 ? 0 : bits & 0x7fffffU;
  AT(total, 0, 0) = fraction << 29;
  AT(total, 0, 1) = (bits & sign) |
                    (exponent == 0       ? 0
                     : exponent == 0xffU ? 0x7ffU
                                         : exponent + rebias)
                        << 20 |
                    fraction >> 3;
}

/// A group takes a row, since Muon's rows are whole matrices.
KERNEL normalize_rows(int cols, MATRIX(x), float wanted, float epsilon) {
  SHARED float room[group_threads];
  float sum = 0;
  for (int j = THREAD; j < cols; j += group_threads) sum += AT(x, GROUP, j) * AT(x, GROUP, j);
  const float divisor = sqrt(group_sum(sum, room)) + epsilon;
  for (int j = THREAD; j < (divisor > 0 ? cols : 0); j += group_threads) AT(x, GROUP, j) *= wanted / divisor;
}
