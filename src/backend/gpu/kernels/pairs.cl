// Attention over a list of (query, key) pairs.

/// A team takes one head of one query, and its keys a tile at a time. Its lanes lie along the head's columns, and keep
/// the running sums in `out`. No query has more than `most_keys`.
KERNEL pair_attention(int count, MATRIX(queries), MATRIX(keys), MATRIX(values), int heads, int heads_a_kv, int width,
                      float scale, LIST(offsets), LIST(seen), int most_keys, MATRIX(out)) {
  SHARED float parts[group_teams][tile_side][team_lanes + 1];
  SHARED float scores[group_teams][tile_side];
  const int team = THREAD / team_lanes;
  const int i = min(TEAM, count - 1) / heads;
  const int col = TEAM % heads * width;
  const int kv_col = TEAM % heads / heads_a_kv * width;
  const int cols = TEAM < count ? width : 0;
  const int end = ITEM(offsets, i + 1);
  float highest = -INFINITY;
  float divisor = 0;
  for (int j = LANE; j < cols; j += team_lanes) AT(out, i, col + j) = 0;
  for (int done = 0; done < most_keys; done += tile_side) {
    const int first = ITEM(offsets, i) + done;
    const int size = max(min(end - first, (int)tile_side), 0);
    for (int k = 0; k < size; ++k) {
      float part = 0;
      for (int j = LANE; j < cols; j += team_lanes)
        part += AT(queries, i, col + j) * AT(keys, ITEM(seen, first + k), kv_col + j);
      parts[team][k][LANE] = part;
    }
    BARRIER;
    for (int k = LANE; k < size; k += team_lanes) {
      float dot = 0;
      for (int lane = 0; lane < team_lanes; ++lane) dot += parts[team][k][lane];
      scores[team][k] = scale * dot;
    }
    BARRIER;
    float next_highest = highest;
    for (int k = 0; k < size; ++k) next_highest = fmax(next_highest, scores[team][k]);
    const float shrink = next_highest == highest ? 1 : exp(highest - next_highest);
    highest = next_highest;
    divisor *= shrink;
    for (int k = 0; k < size; ++k) divisor += exp(scores[team][k] - highest);
    for (int j = LANE; j < (size > 0 ? cols : 0); j += team_lanes) {
      float sum = AT(out, i, col + j) * shrink;
      for (int k = 0; k < size; ++k)
        sum += exp(scores[team][k] - highest) * AT(values, ITEM(seen, first + k), kv_col + j);
      AT(out, i, col + j) = first + size == end ? sum / divisor : sum;
    }
    BARRIER;
  }
}

/// A team takes a pair. With `v` the score is the additive one, and otherwise the dot product.
KERNEL pair_scores(int pairs, int cols, MATRIX(queries), MATRIX(keys), MATRIX(v), LIST(query_of), LIST(key_of),
                   MATRIX(scores)) {
  SHARED float room[group_threads];
  const int p = min(TEAM, pairs - 1);
  float sum = 0;
  for (int j = LANE; j < cols; j += team_lanes) {
    const float query = AT(queries, ITEM(query_of, p), j);
    const float key = AT(keys, ITEM(key_of, p), j);
    sum += GIVEN(v) ? AT(v, 0, j) * tanh(query + key) : query * key;
  }
  sum = team_sum(sum, room);
  if (TEAM < pairs && LANE == 0) AT(scores, p, 0) = sum;
}

KERNEL pair_product(int pairs, int cols, MATRIX(queries), MATRIX(keys), LIST(query_of), LIST(key_of), MATRIX(out)) {
  EACH_ELEMENT(pairs, cols) AT(out, i, j) = AT(queries, ITEM(query_of, i), j) * AT(keys, ITEM(key_of, i), j);
}

// Pairs that add to one row would collide, so the host sorts them into bins. Bin i has the members from offsets[i] on,
// and adds to the row targets[i]. Where the pairs are in order already, as a query's are, there are only the offsets.
#define BINS LIST(offsets), LIST(members), LIST(targets)
#define MEMBER(m) (GIVEN(members) ? ITEM(members, m) : (m))
#define TARGET (GIVEN(targets) ? ITEM(targets, i) : (int)i)

/// Sums factor[p] * other[partners[p]] over each bin. `factor` may be one column, and `other` need not be given.
KERNEL sum_bins(int bins, int cols, BINS, MATRIX(factor), int factor_is_column, MATRIX(other), LIST(partners),
                MATRIX(out), int accumulate) {
  EACH_ELEMENT(bins, cols) {
    float sum = accumulate ? AT(out, TARGET, j) : 0;
    for (int m = ITEM(offsets, i); m < ITEM(offsets, i + 1); ++m)
      sum += AT(factor, MEMBER(m), factor_is_column ? 0 : j) *
             (GIVEN(other) ? AT(other, ITEM(partners, MEMBER(m)), j) : 1);
    AT(out, TARGET, j) = sum;
  }
}

/// The score is the same with its sides swapped, so this serves both. `v_shares` gets each bin's share of v's gradient.
KERNEL pair_additive_backward(int bins, int cols, BINS, MATRIX(own), MATRIX(other), LIST(partners), MATRIX(v),
                              MATRIX(gradient), MATRIX(d_own), MATRIX(v_shares)) {
  EACH_ELEMENT(bins, cols) {
    float sum = 0;
    float share = 0;
    for (int m = ITEM(offsets, i); m < ITEM(offsets, i + 1); ++m) {
      const float hidden = tanh(AT(own, TARGET, j) + AT(other, ITEM(partners, MEMBER(m)), j));
      sum += AT(gradient, MEMBER(m), 0) * (1 - hidden * hidden);
      share += AT(gradient, MEMBER(m), 0) * hidden;
    }
    AT(d_own, TARGET, j) += sum * AT(v, 0, j);
    if (GIVEN(v_shares)) AT(v_shares, i, j) = share;
  }
}

// In the normalisers a team takes a query.
#define EACH_OWN_PAIR \
  for (int p = ITEM(offsets, min(TEAM, count)) + LANE; p < ITEM(offsets, min(TEAM + 1, count)); p += team_lanes)

// These are the softmax, and then the host's enumeration of its sparse relatives.
enum { is_softmax = -1, is_sparsemax, is_entmax15 };

KERNEL pair_softmax(int count, LIST(offsets), MATRIX(scores), MATRIX(weights)) {
  SHARED float room[group_threads];
  float highest = -INFINITY;
  EACH_OWN_PAIR highest = fmax(highest, AT(scores, p, 0));
  highest = team_max(highest, room);
  float divisor = 0;
  EACH_OWN_PAIR divisor += exp(AT(scores, p, 0) - highest);
  divisor = team_sum(divisor, room);
  EACH_OWN_PAIR AT(weights, p, 0) = exp(AT(scores, p, 0) - highest) / divisor;
}

FUNCTION float entmax_weight(int function, float below_highest, float threshold) {
  const float z = function == is_sparsemax ? below_highest : below_highest / 2;
  return z < threshold ? 0 : function == is_sparsemax ? z - threshold : (z - threshold) * (z - threshold);
}

/// The threshold lies between -1 and 0, and is found by bisection (Peters et al. 2019), which needs no sorting.
KERNEL pair_entmax(int count, LIST(offsets), int function, MATRIX(scores), MATRIX(weights)) {
  SHARED float room[group_threads];
  float highest = -INFINITY;
  EACH_OWN_PAIR highest = fmax(highest, AT(scores, p, 0));
  highest = team_max(highest, room);
  float threshold = -1;
  float step = 1;
  for (int bit = 0; bit < 26; ++bit) {
    step /= 2;
    float sum = 0;
    EACH_OWN_PAIR sum += entmax_weight(function, AT(scores, p, 0) - highest, threshold + step);
    threshold += team_sum(sum, room) >= 1 ? step : 0;
  }
  EACH_OWN_PAIR AT(weights, p, 0) = entmax_weight(function, AT(scores, p, 0) - highest, threshold);
}

/// All three normalisers have the gradient s * (g - sum(s * g) / sum(s)), each with its own s.
KERNEL pair_normalizer_backward(int count, LIST(offsets), int function, MATRIX(weights), MATRIX(gradient)) {
  SHARED float room[group_threads];
#define SLOPE                                          \
  (function == is_softmax    ? AT(weights, p, 0)       \
   : function == is_entmax15 ? sqrt(AT(weights, p, 0)) \
   : AT(weights, p, 0) > 0   ? 1                       \
                             : 0)
  float along = 0;
  float all = 0;
  EACH_OWN_PAIR {
    along += SLOPE * AT(gradient, p, 0);
    all += SLOPE;
  }
  along = team_sum(along, room);
  all = team_sum(all, room);
  EACH_OWN_PAIR AT(gradient, p, 0) = SLOPE * (AT(gradient, p, 0) - (function == is_softmax ? along : along / all));
}
