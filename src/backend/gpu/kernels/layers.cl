// Dropout, the residual sum with its norm, and the gates of recurrent cells.

#define MASK LIST(row_keys), ulong mask_key, int threshold, float kept_factor
#define ROW_KEY(i) (GIVEN(row_keys) ? mixed(mask_key, ITEM(row_keys, i)) : 0)
#define DROPOUT_FACTOR(key, j) (!GIVEN(row_keys) ? 1 : is_kept(key, j, threshold) ? kept_factor : 0)

// These two are the hash of backend/reference/layers.cpp.
FUNCTION uint mixed(ulong key, int value) {
  ulong bits = key + 0x9e3779b97f4a7c15UL * ((ulong)(uint)value + 1);
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9UL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebUL;
  return (uint)(bits ^ (bits >> 31));
}

FUNCTION int is_kept(uint key, uint j, int threshold) {
  uint bits = key + 0x9e3779b9U * j;
  bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
  return (int)((bits ^ (bits >> 15)) * 0x846ca68bU) > threshold;
}

KERNEL dropout(int rows, int cols, MATRIX(x), MASK, MATRIX(y)) {
  EACH_ELEMENT(rows, cols) AT(y, i, j) = AT(x, i, j) * DROPOUT_FACTOR(ROW_KEY(i), j);
}

/// A team takes a row. Each lane reads back only what it wrote itself.
KERNEL residual_norm(int rows, int cols, MATRIX(residual), MATRIX(branch), MASK, MATRIX(gain), MATRIX(bias),
                     float epsilon, MATRIX(sum), MATRIX(moments), MATRIX(normed)) {
  SHARED float room[group_threads];
  const int i = min(TEAM, rows - 1);
  const int end = TEAM < rows ? cols : 0;
  const uint key = ROW_KEY(i);
  float total = 0;
  for (int j = LANE; j < end; j += team_lanes) {
    const float value = AT(branch, i, j) * DROPOUT_FACTOR(key, j) + (GIVEN(residual) ? AT(residual, i, j) : 0);
    AT(sum, i, j) = value;
    total += value;
  }
  total = team_sum(total, room);
  const float mean = GIVEN(bias) ? total / cols : 0;
  float squares = 0;
  for (int j = LANE; j < end; j += team_lanes) squares += (AT(sum, i, j) - mean) * (AT(sum, i, j) - mean);
  const float scale = 1 / sqrt(team_sum(squares, room) / cols + epsilon);
  for (int j = LANE; j < end; j += team_lanes)
    AT(normed, i, j) = (AT(sum, i, j) - mean) * scale * AT(gain, 0, j) + (GIVEN(bias) ? AT(bias, 0, j) : 0);
  if (TEAM < rows && LANE < 2) AT(moments, i, LANE) = LANE == 0 ? mean : scale;
}

/// The gradients of the gain and the bias come from sum_rows.
KERNEL residual_norm_backward(int rows, int cols, MASK, MATRIX(gain), int is_centred, MATRIX(sum), MATRIX(moments),
                              MATRIX(d_normed), MATRIX(d_sum), int accumulate, MATRIX(d_branch)) {
  SHARED float room[group_threads];
  const int i = min(TEAM, rows - 1);
  const int end = TEAM < rows ? cols : 0;
  const uint key = ROW_KEY(i);
  const float mean = AT(moments, i, 0);
  const float scale = AT(moments, i, 1);
  float plain = 0;
  float along = 0;
  for (int j = LANE; j < end; j += team_lanes) {
    const float d_x = AT(d_normed, i, j) * AT(gain, 0, j);
    plain += is_centred ? d_x : 0;
    along += d_x * (AT(sum, i, j) - mean) * scale;
  }
  plain = team_sum(plain, room) / cols;
  along = team_sum(along, room) / cols;
  for (int j = LANE; j < end; j += team_lanes) {
    const float x = (AT(sum, i, j) - mean) * scale;
    const float d =
        (AT(d_normed, i, j) * AT(gain, 0, j) - plain - x * along) * scale + (accumulate ? AT(d_sum, i, j) : 0);
    AT(d_sum, i, j) = d;
    AT(d_branch, i, j) = d * DROPOUT_FACTOR(key, j);
  }
}

#define GATE(x, index) AT(x, i, (index)*cols + j)

/// If `d_output` is given, this is the backward pass.
KERNEL gru(int rows, int cols, MATRIX(input), MATRIX(state), MATRIX(previous), MATRIX(output), MATRIX(d_output),
           MATRIX(d_input), MATRIX(d_state), MATRIX(d_previous)) {
  EACH_ELEMENT(rows, cols) {
    const float last = AT(previous, i, j);
    const float recalled = GATE(state, 2);
    const float r = logistic(GATE(input, 0) + GATE(state, 0));
    const float z = logistic(GATE(input, 1) + GATE(state, 1));
    const float n = tanh(GATE(input, 2) + r * recalled);
    if (!GIVEN(d_output)) {
      AT(output, i, j) = (1 - z) * n + z * last;
      continue;
    }
    const float d = AT(d_output, i, j);
    const float d_n = d * (1 - z) * (1 - n * n);
    GATE(d_state, 0) = GATE(d_input, 0) = d_n * recalled * r * (1 - r);
    GATE(d_state, 1) = GATE(d_input, 1) = d * (last - n) * z * (1 - z);
    GATE(d_input, 2) = d_n;
    GATE(d_state, 2) = d_n * r;
    AT(d_previous, i, j) = d * z;
  }
}

/// If `d_input` is given, this is the backward pass, and `output` and `memory` hold their gradients.
KERNEL lstm(int rows, int cols, MATRIX(input), MATRIX(state), MATRIX(previous), MATRIX(output), MATRIX(memory),
            MATRIX(d_input), MATRIX(d_state), MATRIX(d_previous)) {
  EACH_ELEMENT(rows, cols) {
    const float last = AT(previous, i, j);
    const float in = logistic(GATE(input, 0) + GATE(state, 0));
    const float f = logistic(GATE(input, 1) + GATE(state, 1));
    const float g = tanh(GATE(input, 2) + GATE(state, 2));
    const float o = logistic(GATE(input, 3) + GATE(state, 3));
    const float c = f * last + in * g;
    const float tanh_c = tanh(c);
    if (!GIVEN(d_input)) {
      AT(memory, i, j) = c;
      AT(output, i, j) = o * tanh_c;
      continue;
    }
    const float d = AT(output, i, j);
    const float d_c = AT(memory, i, j) + d * o * (1 - tanh_c * tanh_c);
    GATE(d_state, 0) = GATE(d_input, 0) = d_c * g * in * (1 - in);
    GATE(d_state, 1) = GATE(d_input, 1) = d_c * last * f * (1 - f);
    GATE(d_state, 2) = GATE(d_input, 2) = d_c * in * (1 - g * g);
    GATE(d_state, 3) = GATE(d_input, 3) = d * tanh_c * o * (1 - o);
    AT(d_previous, i, j) = d_c * f;
  }
}
