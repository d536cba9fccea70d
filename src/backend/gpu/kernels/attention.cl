// Dot-product attention within sequences, in the manner of FlashAttention (Dao et al. 2022). The weights exist only a
// tile at a time, and the backward pass computes them again.
//
// A group owns one tile of a sequence's rows, in one slab of one head, and meets the other side's tiles in turn. Thread
// (r, c) has the score of own row r with other row c, and the columns c, c + tile_side, ... of row r's result. Row i of
// `saved` has each head's log of the softmax's divisor, and after those each head's sum of weight * d_weight.

#define ATTENTION                                                                                   \
  MATRIX(queries), MATRIX(keys), MATRIX(values), int heads, int heads_a_kv, int width, float scale, \
      LIST(query_offsets), LIST(key_offsets), int causal, int radius, int tiles, MATRIX(saved)

#define TILE_ROW (THREAD / tile_side)
#define TILE_COL (THREAD % tile_side)

/// Says which part of the work a group has.
typedef struct {
  int head;
  /// The slab starts at this column of the head.
  int slab;
  /// The tile starts at this position of the sequence.
  int position;
  int first_query, query_count, first_key, key_count;
} Share;

FUNCTION Share share_of(int heads, int width, int tiles, LIST(query_offsets), LIST(key_offsets)) {
  const int slabs = (width + slab_cols - 1) / slab_cols;
  const int sequence = GROUP / slabs / heads / tiles;
  Share share;
  share.slab = GROUP % slabs * slab_cols;
  share.head = GROUP / slabs % heads;
  share.position = GROUP / slabs / heads % tiles * tile_side;
  share.first_query = ITEM(query_offsets, sequence);
  share.query_count = ITEM(query_offsets, sequence + 1) - share.first_query;
  share.first_key = ITEM(key_offsets, sequence);
  share.key_count = ITEM(key_offsets, sequence + 1) - share.first_key;
  return share;
}
#define OWN_SHARE(heads) \
  share_of(heads, width, tiles, query_offsets_buffer, query_offsets_offset, key_offsets_buffer, key_offsets_offset)

/// Tells whether the query at position t sees the key at position u.
FUNCTION int sees(Share share, int t, int u, int causal, int radius) {
  return t < share.query_count && u < share.key_count && (!causal || u <= t) &&
         (radius <= 0 || (u >= t - radius && (causal || u <= t + radius)));
}

/// Copies `rows` rows and `cols` columns of x, as far as they fit, and fills the rest with zeros.
FUNCTION void load_slab(MATRIX(x), int first_row, int rows, int first_col, int cols, IN_SHARED float* slab) {
  for (int at = THREAD; at < tile_side * slab_cols; at += group_threads) {
    const int i = at / slab_cols;
    const int j = at % slab_cols;
    slab[i * slab_stride + j] = i < rows && j < cols ? AT(x, first_row + i, first_col + j) : 0;
  }
}

/// Returns the dot product of row r of a tile of `a` with row c of a tile of b.
FUNCTION float tile_dot(MATRIX(a), int a_row, int a_rows, int a_col, MATRIX(b), int b_row, int b_rows, int b_col,
                        int width, IN_SHARED float* left, IN_SHARED float* right) {
  float sum = 0;
  for (int done = 0; done < width; done += slab_cols) {
    BARRIER;
    load_slab(PASS(a), a_row, a_rows, a_col + done, width - done, left);
    load_slab(PASS(b), b_row, b_rows, b_col + done, width - done, right);
    BARRIER;
    const int count = min(width - done, (int)slab_cols);
    for (int j = 0; j < count; ++j) sum += left[TILE_ROW * slab_stride + j] * right[TILE_COL * slab_stride + j];
  }
  return sum;
}

/// Adds to a thread's `sums` its row of the tile of weights, times a slab of x.
FUNCTION void add_weighted(float weight, MATRIX(x), int first_row, int rows, int first_col, int cols, float* sums,
                           IN_SHARED float* weights, IN_SHARED float* slab) {
  BARRIER;
  weights[TILE_ROW * weights_stride + TILE_COL] = weight;
  load_slab(PASS(x), first_row, rows, first_col, cols, slab);
  BARRIER;
  for (int c = 0; c < tile_side; ++c) {
    const float own = weights[TILE_ROW * weights_stride + c];
    for (int n = 0; n < cols_a_thread; ++n) sums[n] += own * slab[c * slab_stride + n * tile_side + TILE_COL];
  }
}

/// Gives each thread the sum or the maximum over its row of the tile.
FUNCTION float over_tile_row(float value, int takes_max, IN_SHARED float* weights) {
  BARRIER;
  weights[TILE_ROW * weights_stride + TILE_COL] = value;
  BARRIER;
  float result = weights[TILE_ROW * weights_stride];
  for (int c = 1; c < tile_side; ++c) {
    const float other = weights[TILE_ROW * weights_stride + c];
    result = takes_max ? fmax(result, other) : result + other;
  }
  return result;
}

FUNCTION void put_row(float* sums, float factor, int accumulate, MATRIX(x), int row, int first_col, int cols) {
  for (int n = 0; n < cols_a_thread; ++n) {
    const int j = n * tile_side + TILE_COL;
    if (j < cols) AT(x, row, first_col + j) = factor * sums[n] + (accumulate ? AT(x, row, first_col + j) : 0);
  }
}

#define TILES_IN_SHARED                        \
  SHARED float left[tile_side * slab_stride];  \
  SHARED float right[tile_side * slab_stride]; \
  SHARED float weights[tile_side * weights_stride]
// The group's queries see the keys from FIRST_SEEN to SEEN_END. QUERY_DOT takes its tile of x with tile u of y.
#define FIRST_SEEN (radius > 0 ? max(share.position - radius, 0) : 0)
#define SEEN_END min(share.key_count, share.position + tile_side + (causal ? 0 : radius > 0 ? radius : share.key_count))
#define QUERY_DOT(x, y)                                                                                         \
  tile_dot(PASS(x), share.first_query + share.position, share.query_count - share.position, share.head * width, \
           PASS(y), share.first_key + u, share.key_count - u, kv_col, width, left, right)

KERNEL attention(ATTENTION, MATRIX(out)) {
  TILES_IN_SHARED;
  const Share share = OWN_SHARE(heads);
  if (share.position >= share.query_count) return;
  const int t = share.position + TILE_ROW;
  const int kv_col = share.head / heads_a_kv * width;
  float sums[cols_a_thread] = {0};
  float highest = -INFINITY;
  float own_weights = 0;
  for (int u = FIRST_SEEN; u < SEEN_END; u += tile_side) {
    const float dot = QUERY_DOT(queries, keys);
    const int is_seen = sees(share, t, u + TILE_COL, causal, radius);
    // All that has been summed is relative to the highest score so far.
    const float next_highest =
        fmax(highest, over_tile_row(is_seen ? rounded_product(scale, dot) : -INFINITY, 1, weights));
    const float shrink = next_highest == highest ? 1 : exp(highest - next_highest);
    const float weight = is_seen ? exp(rounded_product(scale, dot) - next_highest) : 0;
    highest = next_highest;
    own_weights = own_weights * shrink + weight;
    for (int n = 0; n < cols_a_thread; ++n) sums[n] *= shrink;
    add_weighted(weight, PASS(values), share.first_key + u, share.key_count - u, kv_col + share.slab,
                 width - share.slab, sums, weights, left);
  }
  const float divisor = over_tile_row(own_weights, 0, weights);
  if (t >= share.query_count) return;
  put_row(sums, 1 / divisor, 0, PASS(out), share.first_query + t, share.head * width + share.slab, width - share.slab);
  if (GIVEN(saved) && share.slab == 0 && TILE_COL == 0)
    AT(saved, share.first_query + t, share.head) = highest + log(divisor);
}

/// With d_weight = d_out . value, a score's gradient is weight * (d_weight - the query's sum of weight * d_weight).
KERNEL attention_query_gradient(ATTENTION, MATRIX(d_out), MATRIX(d_queries)) {
  TILES_IN_SHARED;
  const Share share = OWN_SHARE(heads);
  if (share.position >= share.query_count) return;
  const int t = share.position + TILE_ROW;
  const int kv_col = share.head / heads_a_kv * width;
  const float log_divisor = t < share.query_count ? AT(saved, share.first_query + t, share.head) : 0;
  float weight = 0;
  float d_weight = 0;
  float expected = 0;
  for (int u = FIRST_SEEN; u < SEEN_END; u += tile_side) {
    const float dot = QUERY_DOT(queries, keys);
    weight = sees(share, t, u + TILE_COL, causal, radius) ? exp(rounded_product(scale, dot) - log_divisor) : 0;
    d_weight = QUERY_DOT(d_out, values);
    expected += weight * d_weight;
  }
  expected = over_tile_row(expected, 0, weights);
  // Most sentences fit one tile, whose numbers are still at hand.
  const int has_more = SEEN_END - FIRST_SEEN > tile_side;
  float sums[cols_a_thread] = {0};
  for (int u = FIRST_SEEN; u < SEEN_END; u += tile_side) {
    if (has_more) {
      const float dot = QUERY_DOT(queries, keys);
      weight = sees(share, t, u + TILE_COL, causal, radius) ? exp(rounded_product(scale, dot) - log_divisor) : 0;
      d_weight = QUERY_DOT(d_out, values);
    }
    add_weighted(weight * (d_weight - expected), PASS(keys), share.first_key + u, share.key_count - u,
                 kv_col + share.slab, width - share.slab, sums, weights, left);
  }
  if (t >= share.query_count) return;
  put_row(sums, scale, 1, PASS(d_queries), share.first_query + t, share.head * width + share.slab, width - share.slab);
  if (share.slab == 0 && TILE_COL == 0) AT(saved, share.first_query + t, heads + share.head) = expected;
}

/// Here a group owns a tile of keys, and meets the queries of all the heads that share them.
KERNEL attention_key_gradient(ATTENTION, MATRIX(d_out), MATRIX(d_keys), MATRIX(d_values)) {
  TILES_IN_SHARED;
  const Share share = OWN_SHARE(heads / heads_a_kv);
  if (share.position >= share.key_count) return;
  const int u = share.position + TILE_ROW;
  const int own_row = share.first_key + share.position;
  const int own_rows = share.key_count - share.position;
  const int kv_col = share.head * width;
  const int first = causal ? share.position : radius > 0 ? max(share.position - radius, 0) : 0;
  const int end = min(share.query_count, share.position + tile_side + (radius > 0 ? radius : share.query_count));
  const int steps = max(end - first + tile_side - 1, 0) / tile_side;
  float key_sums[cols_a_thread] = {0};
  float value_sums[cols_a_thread] = {0};
  for (int step = 0; step < steps * heads_a_kv; ++step) {
    const int head = share.head * heads_a_kv + step / steps;
    const int t = first + step % steps * tile_side;
    const int row = share.first_query + t;
    const int rows = share.query_count - t;
    const float dot =
        tile_dot(PASS(keys), own_row, own_rows, kv_col, PASS(queries), row, rows, head * width, width, left, right);
    const float d_weight =
        tile_dot(PASS(values), own_row, own_rows, kv_col, PASS(d_out), row, rows, head * width, width, left, right);
    const int is_seen = sees(share, t + TILE_COL, u, causal, radius);
    const float weight = is_seen ? exp(rounded_product(scale, dot) - AT(saved, row + TILE_COL, head)) : 0;
    const float d_score = is_seen ? weight * (d_weight - AT(saved, row + TILE_COL, heads + head)) : 0;
    add_weighted(weight, PASS(d_out), row, rows, head * width + share.slab, width - share.slab, value_sums, weights,
                 left);
    add_weighted(d_score, PASS(queries), row, rows, head * width + share.slab, width - share.slab, key_sums, weights,
                 left);
  }
  if (u >= share.key_count) return;
  put_row(key_sums, scale, 1, PASS(d_keys), share.first_key + u, kv_col + share.slab, width - share.slab);
  put_row(value_sums, 1, 1, PASS(d_values), share.first_key + u, kv_col + share.slab, width - share.slab);
}
