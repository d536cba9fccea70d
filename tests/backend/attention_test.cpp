#include "backend/kernels.hpp"

namespace heed::testing {
namespace {

/// `mask` is [queries, keys], and is added to the scores.
Matrix masked_attention(const Matrix& q, const Matrix& k, const Matrix& v, int heads, double scale,
                        const Matrix& mask) {
  Matrix out;
  for (int col = 0, width = q.cols / heads; col < q.cols; col += width) {
    const Matrix scores = scale * matmul(q.col_range(col, width), k.col_range(col, width).t());
    out = beside(out, matmul(plain::softmax(scores + mask), v.col_range(col, width)));
  }
  return out;
}

constexpr double unseen = -1e30;

Matrix mask_of(const SequenceOffsets& sequences) {
  Matrix mask(sequences.query_offsets.back(), sequences.key_offsets.back(), unseen);
  for (int s = 0; s < sequences.count(); ++s) {
    for (int i = sequences.query_offsets[s]; i < sequences.query_offsets[s + 1]; ++i) {
      for (int j = sequences.key_offsets[s]; j < sequences.key_offsets[s + 1]; ++j) {
        const int ahead = (j - sequences.key_offsets[s]) - (i - sequences.query_offsets[s]);
        const bool too_far = sequences.radius > 0 && std::abs(ahead) > sequences.radius;
        if (!too_far && !(sequences.causal && ahead > 0)) mask(i, j) = 0;
      }
    }
  }
  return mask;
}

TEST_P(Kernels, AttentionWithinSequences) {
  // The long sentence takes three bands of the widest vectors.
  const std::vector own_offsets{0, 1, 6, 75, 83};
  const std::vector other_offsets{0, 35, 36, 43, 59};
  const IndexView own = IndexView(own_offsets);
  const IndexView other = IndexView(other_offsets);
  const std::vector<std::tuple<SequenceOffsets, int, int>> cases{
      {{own, own}, 2, 3},          {{own, other}, 2, 16},        {{other, own}, 1, 37},
      {{own, own, true}, 1, 32},   {{own, own, false, 1}, 3, 1}, {{own, own, false, 40}, 1, 8},
      {{own, own, true, 5}, 1, 17}};
  for (const auto& [each, head_count, width] : cases) {
    SCOPED_TRACE(::testing::Message() << "width " << width);
    const SequenceOffsets& sequences = each;
    const int heads = head_count;
    const Matrix mask = mask_of(sequences);
    Matrix q = drawn(mask.rows, heads * width);
    Matrix k = drawn(mask.cols, q.cols);
    Matrix v = drawn(mask.cols, q.cols);
    const auto expected = [&] { return masked_attention(q, k, v, heads, 0.25, mask); };

    const DotAttention attention{holding(q), holding(k), holding(v), heads, 0.25F};
    const View saved = scratch(backend->attention_saved_size(sequences, heads));
    for (const View& keep : {View(), saved}) {
      const View out = blank(q.rows, q.cols);
      backend->attention(attention, sequences, out, keep);
      EXPECT_TRUE(close(out, expected()));
    }

    const Matrix d_out = drawn(q.rows, q.cols);
    const DotAttentionGradients d{holding(d_out), ones_like(q), ones_like(k), ones_like(v)};
    backend->attention_backward(attention, sequences, saved, d);
    const auto loss = [&] { return (expected() * d_out).sum(); };
    EXPECT_TRUE(is_gradient(added(d.queries), q, loss));
    EXPECT_TRUE(is_gradient(added(d.keys), k, loss));
    EXPECT_TRUE(is_gradient(added(d.values), v, loss));
  }
}

TEST_P(Kernels, AttentionSurvivesHugeScores) {
  const std::vector offsets{0, 20};
  const SequenceOffsets sequences{IndexView(offsets), IndexView(offsets), true};
  const Matrix x = drawn(20, 8, 100);
  const View out = blank(20, 8);
  backend->attention({holding(x), holding(0 - x), holding(x), 1, 1}, sequences, out, {});
  EXPECT_TRUE(close(out, masked_attention(x, 0 - x, x, 1, 1, mask_of(sequences))));
}

TEST_P(Kernels, ARadiusKeepsLinearMemory) {
  const auto saved = [&](int length) {
    const std::vector offsets{0, length};
    return static_cast<double>(backend->attention_saved_size({IndexView(offsets), IndexView(offsets), false, 8}, 2));
  };
  EXPECT_LT(saved(4096), 4.1 * saved(1024));
}

/// Queries that see from one key to many, in no order, and the same pairs as matrices.
struct SomePairs {
  static constexpr int key_count = 70;

  explicit SomePairs(Random& random) {
    std::vector<int> order(key_count);
    for (int j = 0; j < key_count; ++j) order[j] = j;
    for (const int count : {1, 17, 4, 8, 67, 16, 33, 2}) {
      random.shuffle(order);
      keys.insert(keys.end(), order.begin(), order.begin() + count);
      queries.resize(keys.size(), static_cast<int>(offsets.size()) - 1);
      offsets.push_back(static_cast<int>(keys.size()));
    }
    pairs = {IndexView(offsets), IndexView(keys)};
  }

  /// [queries, keys], from a value for each pair.
  Matrix spread(const Matrix& column, double elsewhere = 0) const {
    Matrix all(pairs.queries(), key_count, elsewhere);
    for (int p = 0; p < pairs.count(); ++p) all(queries[p], keys[p]) = column(p, 0);
    return all;
  }

  std::vector<int> offsets{0};
  std::vector<int> queries;
  std::vector<int> keys;
  Pairs pairs;
};

TEST_P(Kernels, PairAttention) {
  const SomePairs some(random);
  const Matrix mask = some.spread(Matrix(some.pairs.count(), 1), unseen);
  for (const auto& [heads, width] : {std::pair(1, 1), {3, 5}, {2, 16}, {4, 16}, {4, 32}, {5, 37}, {8, 64}}) {
    const Matrix q = drawn(mask.rows, heads * width);
    const Matrix k = drawn(mask.cols, q.cols);
    const Matrix v = drawn(mask.cols, q.cols);
    const View out = blank(q.rows, q.cols);
    backend->pair_attention({holding(q), holding(k), holding(v), heads, 0.25F}, some.pairs, out);
    EXPECT_TRUE(close(out, masked_attention(q, k, v, heads, 0.25, mask))) << heads << " heads of " << width;
  }
}

TEST_P(Kernels, PairDotReadAndSpread) {
  const SomePairs some(random);
  for (const int cols : odd_widths) {
    const Matrix q = drawn(some.pairs.queries(), cols);
    const Matrix k = drawn(SomePairs::key_count, cols);
    const View scores = blank(some.pairs.count(), 1, Layout::dense);
    backend->pair_dot(holding(q), holding(k), some.pairs, scores);
    EXPECT_TRUE(close(scores, (q.rows_at(some.queries) * k.rows_at(some.keys)).row_sums()));

    const View weights = holding(drawn(some.pairs.count(), 1), Layout::dense);
    for (const bool accumulate : {false, true}) {
      const Target read = target(q, accumulate);
      backend->pair_read(weights, holding(k), some.pairs, read);
      EXPECT_TRUE(close(read.view, (accumulate ? q : 0) + matmul(some.spread(weights), k)));
    }
    const View spread = ones_like(k);
    backend->pair_spread(weights, holding(q), some.pairs, spread);
    EXPECT_TRUE(close(added(spread), matmul(some.spread(weights).t(), q)));
  }
}

TEST_P(Kernels, PairProduct) {
  const SomePairs some(random);
  for (const int cols : odd_widths) {
    Matrix q = drawn(some.pairs.queries(), cols);
    Matrix k = drawn(SomePairs::key_count, cols);
    const auto expected = [&] { return q.rows_at(some.queries) * k.rows_at(some.keys); };
    const View out = blank(some.pairs.count(), cols);
    backend->pair_product(holding(q), holding(k), some.pairs, out);
    EXPECT_TRUE(close(out, expected()));

    const Matrix d_out = drawn(out.rows, cols);
    const std::array d{ones_like(q), ones_like(k)};
    backend->pair_product_backward(holding(q), holding(k), some.pairs, holding(d_out), d[0], d[1]);
    const auto loss = [&] { return (expected() * d_out).sum(); };
    EXPECT_TRUE(is_gradient(added(d[0]), q, loss));
    EXPECT_TRUE(is_gradient(added(d[1]), k, loss));
  }
}

TEST_P(Kernels, PairAdditive) {
  const SomePairs some(random);
  for (const int cols : odd_widths) {
    Matrix q = drawn(some.pairs.queries(), cols);
    Matrix k = drawn(SomePairs::key_count, cols);
    Matrix v = drawn(1, cols);
    const auto expected = [&] { return matmul(plain::tanh(q.rows_at(some.queries) + k.rows_at(some.keys)), v.t()); };
    const View scores = blank(some.pairs.count(), 1, Layout::dense);
    backend->pair_additive(holding(q), holding(k), holding(v), some.pairs, scores);
    EXPECT_TRUE(close(scores, expected()));

    const View d_scores = holding(drawn(scores.rows, 1), Layout::dense);
    const std::array d{ones_like(q), ones_like(k), ones_like(v)};
    backend->pair_additive_backward(holding(q), holding(k), holding(v), some.pairs, d_scores, d[0], d[1], d[2]);
    const auto loss = [&] { return (expected() * d_scores).sum(); };
    EXPECT_TRUE(is_gradient(added(d[0]), q, loss));
    EXPECT_TRUE(is_gradient(added(d[1]), k, loss));
    EXPECT_TRUE(is_gradient(added(d[2]), v, loss));
  }
}

TEST_P(Kernels, PairSoftmax) {
  const SomePairs some(random);
  for (const double offset : {0, 500, -500}) {
    const View weights = holding(drawn(some.pairs.count(), 1, 3) + offset, Layout::dense);
    Matrix scores = weights;
    const auto expected = [&] { return plain::softmax(some.spread(scores, unseen)); };
    backend->pair_softmax(weights, some.pairs, weights);
    EXPECT_TRUE(close(some.spread(weights), expected(), 2e-6));

    const Matrix d_weights = drawn(scores.rows, 1);
    const View gradient = holding(d_weights, Layout::dense);
    backend->pair_softmax_backward(weights, some.pairs, gradient);
    EXPECT_TRUE(is_gradient(gradient, scores, [&] { return (expected() * some.spread(d_weights)).sum(); }));
  }
}

}  // namespace
}  // namespace heed::testing
