// What follows the output layer's product. A group takes one token's row of products, and adds the bias as it reads
// them.

#define LOGIT(j) (AT(products, GROUP, j) + AT(bias, 0, j))

/// Returns the log of the softmax's divisor less the highest logit, and sets that logit and the sum of all.
FUNCTION float read_logits(int words, MATRIX(products), MATRIX(bias), float* highest, float* total,
                           IN_SHARED float* room) {
  float own_highest = -INFINITY;
  float divisor = 0;
  float sum = 0;
  for (int j = THREAD; j < words; j += group_threads) {
    const float logit = LOGIT(j);
    sum += logit;
    if (logit > own_highest) {
      divisor = divisor * exp(own_highest - logit) + 1;
      own_highest = logit;
    } else if (logit != -INFINITY) {
      divisor += exp(logit - own_highest);
    }
  }
  *highest = group_max(own_highest, room);
  *total = group_sum(sum, room);
  return log(group_sum(divisor * exp(own_highest - *highest), room));
}

/// Writes each token's loss, and if `learns`, turns the products into the logits' gradient.
KERNEL cross_entropy(int words, MATRIX(products), MATRIX(bias), LIST(targets), float smoothing, int learns,
                     MATRIX(losses)) {
  SHARED float room[group_threads];
  const int target = ITEM(targets, GROUP);
  float highest = 0;
  float total = 0;
  const float log_divisor = read_logits(words, PASS(products), PASS(bias), &highest, &total, room);
  // The thread that will overwrite the target's product is the one that reads it.
  if (THREAD == target % group_threads)
    AT(losses, 0, GROUP) =
        log_divisor + (1 - smoothing) * (highest - LOGIT(target)) + smoothing * (highest - total / words);
  for (int j = THREAD; j < (learns ? words : 0); j += group_threads)
    AT(products, GROUP, j) =
        exp(LOGIT(j) - highest - log_divisor) - smoothing / words - (j == target ? 1 - smoothing : 0);
}

FUNCTION int is_listed(int token, LIST(sorted), int count) {
  int low = 0;
  for (int high = count; low < high;) {
    const int middle = (low + high) / 2;
    if (ITEM(sorted, middle) < token) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < count && ITEM(sorted, low) == token;
}

/// Each thread knows the best of its own tokens. The group picks the best of those k times, and only the thread whose
/// token was picked looks for its next.
KERNEL top_k(int words, MATRIX(products), MATRIX(bias), int k, LIST(barred), int barred_count, MATRIX_OF(int, tokens),
             MATRIX(logs), LIST(wanted), int wanted_count, MATRIX(wanted_logs)) {
  SHARED float room[group_threads];
  float highest = 0;
  float total = 0;
  const float log_divisor = read_logits(words, PASS(products), PASS(bias), &highest, &total, room);
  for (int n = THREAD; n < wanted_count; n += group_threads) {
    const int token = ITEM(wanted, GROUP * wanted_count + n);
    if (token >= 0) AT(wanted_logs, GROUP, n) = LOGIT(token) - highest - log_divisor;
  }
  float best = INFINITY;
  int best_token = -1;
  int picked = -1;
  for (int rank = 0; rank < k; ++rank) {
    const float last = best;
    const int searches = best_token == picked;
    if (searches) {
      best = -INFINITY;
      best_token = words;
    }
    for (int j = THREAD; j < (searches ? words : 0); j += group_threads) {
      const float logit = LOGIT(j);
      const int is_later = logit < last || (logit == last && j > picked);
      if (is_later && logit > best && !is_listed(j, barred_buffer, barred_offset, barred_count)) {
        best = logit;
        best_token = j;
      }
    }
    // A float holds any token's number exactly, so the lowest among equals is a maximum too.
    const float top = group_max(best, room);
    picked = (int)-group_max(best == top ? (float)-best_token : -INFINITY, room);
    for (int once = THREAD; once < 1; once += group_threads) {
      AT(tokens, GROUP, rank) = picked < words ? picked : 0;
      AT(logs, GROUP, rank) = picked < words ? top - highest - log_divisor : NAN;
    }
  }
}
