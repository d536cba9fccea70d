// Each kernel of each device against the reference back end, at odd sizes. Everything goes through upload() and
// download(), so a new back end joins by being registered, whatever its memory.
#include <deque>
#include <functional>
#include <numeric>

#include "support/devices.hpp"
#include "support/opaque_device.hpp"
#include "tensor/workspace.hpp"

// The example gets a namespace of its own here, so that it cannot clash with a reader's copy of it in src/.
#define heed heed::example  // NOLINT(readability-identifier-naming)
#include "extending/exact_device.hpp"
#undef heed

namespace heed::testing {
namespace {

/// Makes a case's inputs on one device, and afterwards reads back every matrix that it has made.
class Bench : public Workspace {
 public:
  using Workspace::Workspace;

  Backend* operator->() { return &backend(); }
  /// Returns a contiguous matrix of random values.
  View dense(int rows, int cols, double spread = 1) {
    const Matrix values = random_matrix(random_, rows, cols, spread);
    return made_.emplace_back(upload(std::vector<float>(values.values.begin(), values.values.end()), cols));
  }
  /// Returns the same within a wider matrix, whose other columns must stay as they are.
  View some(int rows, int cols, double spread = 1) { return dense(rows, cols + 3, spread).col_range(1, cols); }
  View number(double start) {
    const View view = made_.emplace_back(tensor(1, 1, ElementType::float64));
    backend().upload(std::as_bytes(std::span(&start, 1)), view);
    return view;
  }
  View integers(int rows, int cols) { return made_.emplace_back(tensor(rows, cols, ElementType::int32)); }
  View room(size_t floats) { return rooms_.emplace_back(scratch(floats)); }
  IndexView picks(const std::vector<int>& values) { return lists_.emplace_back(indices(values)); }
  IndexView drawn(int count, int bound) {
    std::vector<int> values(count);
    for (int& value : values) value = static_cast<int>(random_.below(bound));
    return picks(values);
  }
  /// Five queries see from one to 35 of 40 keys, which makes 59 pairs.
  Pairs pairs() { return {picks({0, 1, 18, 22, 57, 59}), drawn(59, 40)}; }
  Packed packed(int depth, int cols, Precision precision) {
    const Packed result{room(backend().packed_size(depth, cols, precision)), depth, cols, precision};
    for (int first = 0; first < cols; first += 256) {
      backend().pack(transposed(some(std::min(256, cols - first), depth, 1 / std::sqrt(depth))), result, first);
    }
    return result;
  }

  std::vector<Matrix> results() {
    std::vector<Matrix> all;
    for (const Tensor& made : made_) {
      std::vector<double>& values = all.emplace_back(made.rows, made.cols).values;
      const auto take = [&](const auto& found) { values.assign(found.begin(), found.end()); };
      if (made.type == ElementType::float32) take(download<float>("test", made));
      if (made.type == ElementType::float64) take(download<double>("test", made));
      if (made.type == ElementType::int32) take(download<int>("test", made));
    }
    return all;
  }

 private:
  Random random_{1};
  std::deque<Tensor> made_;
  std::deque<Tensor> rooms_;
  std::deque<Indices> lists_;
};

struct OracleCase {
  const char* name;
  /// n is a width.
  void (*run)(Bench& b, int n);
  double tolerance = 1e-4;
};

void products(Bench& b, int n) {
  for (const bool turned : {false, true}) {
    const Operand a{turned ? b.some(n, 19) : b.some(19, n), turned};
    b->gemm(a, {b.some(n, n + 2)}, {b.some(19, n + 2), turned}, {});
    b->gemm(a, transposed(b.some(n + 2, n)), {b.some(19, n + 2), !turned}, {b.some(1, n + 2), true});
    b->gemm_packed(b.some(7, n), b.packed(n, 71, Precision::float32), {b.some(7, 71), turned}, {b.some(1, 71), turned});
  }
}

void rows_by_index(Bench& b, int n) {
  const IndexView picks = b.picks({3, -1, 0, 3, 5});
  b->gather(b.some(6, n), picks, b.some(5, n));
  b->scatter_add(b.some(5, n), picks, b.some(6, n));
  b->scatter(b.some(3, n), picks.range(2, 3), b.some(6, n));
  for (const Precision precision : {Precision::float32, Precision::int8}) {
    b->gather_packed(b.packed(n, 6, precision), picks, b.some(5, n));
  }
}

void arithmetic(Bench& b, int n) {
  b->fill(b.some(3, n), 2);
  for (const bool adds : {false, true}) {
    b->axpby(2, b.some(adds ? 1 : 5, n), adds ? -3 : 0, b.some(5, n));
    b->multiply(b.some(5, n), b.some(5, adds ? 1 : n), {b.some(5, n), adds});
    b->sum_rows(b.some(19, n), {b.some(1, n), adds});
  }
  b->sum_columns(b.some(19, n), b.some(19, 1));
  for (int function = 0; function <= static_cast<int>(Activation::exp); ++function) {
    b->apply(static_cast<Activation>(function), b.some(5, n, 3), b.some(5, n));
    b->apply_backward(static_cast<Activation>(function), b.some(5, n), b.some(5, n));
  }
  const auto positive = [&] {
    const View x = b.dense(5, n);
    b->apply(Activation::exp, x, x);
    return x;
  };
  using enum Activation;
  for (const Activation function : {log, sqrt, abs, reciprocal, elu_plus_one, gelu_tanh}) {
    b->apply(function, function == log || function == sqrt ? positive() : b.some(5, n), b.dense(5, n));
    b->apply_backward(function, function == abs || function == gelu_tanh ? b.some(5, n) : positive(), b.dense(5, n));
  }
  for (const Combination function : {Combination::power, Combination::minimum, Combination::maximum}) {
    b->combine(function, positive(), b.some(5, n), b.some(5, n));
    b->combine_backward(function, positive(), b.dense(5, n), b.dense(5, n), b.dense(5, n));
  }
  for (const bool adds : {false, true})
    b->rotate(b.some(5, 6 * n), b.some(5, 2 * n), adds ? -1 : 1, {b.some(5, 6 * n), adds});
}

void norms(Bench& b, int n) {
  const DropoutMask mask{0.3F, 9, b.drawn(19, 1000)};
  b->dropout(b.some(19, n), mask, b.some(19, n));
  for (const bool rms : {false, true}) {
    const auto bias = [&] { return rms ? View{} : b.some(1, n); };
    const ResidualNorm norm{mask, b.some(1, n), bias(), 0.01F, b.some(19, n), b.dense(19, 2)};
    b->residual_norm(b.some(19, n), b.some(19, n), norm, b.some(19, n));
    b->residual_norm_backward(norm, {b.some(19, n), {b.some(19, n), true}, b.some(19, n), b.some(1, n), bias()});
  }
}

void cells(Bench& b, int n) {
  const auto step = [&](int gates) { return CellStep{b.some(5, gates * n), b.some(5, gates * n), b.some(5, n)}; };
  b->gru(step(3), b.some(5, n));
  b->gru_backward(step(3), b.some(5, n), step(3));
  b->lstm(step(4), b.some(5, n), b.some(5, n));
  b->lstm_backward(step(4), b.some(5, n), b.some(5, n), step(4));
}

void attention_within_sequences(Bench& b, int n) {
  const IndexView own = b.picks({0, 1, 6, 47});
  for (const SequenceOffsets& sequences :
       {SequenceOffsets{own, b.picks({0, 35, 36, 47})}, {own, own, true, 0}, {own, own, false, 3}}) {
    for (const int heads : {2, 4}) {
      const auto by_query = [&] { return b.some(47, heads * n); };
      const auto by_key = [&] { return b.some(47, 2 * n); };
      const DotAttention attention{by_query(), by_key(), by_key(), heads, 0.25F};
      const View saved = b.room(b->attention_saved_size(sequences, heads));
      b->attention(attention, sequences, by_query(), saved);
      b->attention_backward(attention, sequences, saved, {by_query(), by_query(), by_key(), by_key()});
    }
  }
}

void attention_over_pairs(Bench& b, int n) {
  const Pairs pairs = b.pairs();
  const auto by_query = [&] { return b.some(5, n); };
  const auto by_key = [&] { return b.some(40, n); };
  const auto by_pair = [&] { return b.dense(59, 1); };
  for (const int cols : {4 * n, 2 * n, n}) {
    b->pair_attention({b.some(5, 4 * n), b.some(40, cols), b.some(40, cols), 4, 0.25F}, pairs, b.some(5, 4 * n));
  }
  b->pair_dot(by_query(), by_key(), pairs, by_pair());
  b->pair_read(by_pair(), by_key(), pairs, {by_query(), n % 2 == 0});
  b->pair_spread(by_pair(), by_query(), pairs, by_key());
  b->pair_product(by_query(), by_key(), pairs, b.some(59, n));
  b->pair_product_backward(by_query(), by_key(), pairs, b.some(59, n), by_query(), by_key());
  b->pair_additive(by_query(), by_key(), b.some(1, n), pairs, by_pair());
  b->pair_additive_backward(by_query(), by_key(), b.some(1, n), pairs, by_pair(), by_query(), by_key(), b.some(1, n));
  b->pair_softmax(by_pair(), pairs, by_pair());
  b->pair_softmax_backward(by_pair(), pairs, by_pair());
  for (const Entmax function : {Entmax::sparsemax, Entmax::entmax15}) {
    const View weights = by_pair();
    b->pair_entmax(function, b.dense(59, 1, n / 16.0), pairs, weights);
    b->pair_entmax_backward(function, weights, pairs, by_pair());
  }
}

void output_layer(Bench& b, int n) {
  const OutputLoss loss{b.some(19, n), b.some(211, n, 0.2), b.some(1, 211), b.drawn(19, 211), 0.1F};
  const OutputLossGradients gradients{b.some(19, n), b.some(211, n), b.some(1, 211)};
  b->output_loss(loss, &gradients, b.room(b->output_loss_scratch_size(loss)), b.number(5));
  for (const int learning_rows : {0, 7, 30}) {
    const OutputLossGradients last_rows{b.some(19, n), b.some(31, n).row_range(0, learning_rows), b.some(1, 211)};
    b->output_loss(loss, &last_rows, b.room(b->output_loss_scratch_size(loss)), b.number(5));
  }
  std::vector<int> barred(150);
  for (int i = 0; i < 150; ++i) barred[i] = 2 * i + 1;
  b->top_k(b.some(3, n), b.packed(n, 301, Precision::float32), b.some(1, 301),
           {b.integers(3, 4), b.some(3, 4), b.picks({1, 2, 299}), b.some(3, 1), b.picks(barred)});
  b->top_k(b.some(3, n), b.packed(n, 301, Precision::float32), b.some(1, 301),
           {b.integers(3, 4), b.some(3, 4), b.drawn(3, 301), b.some(3, 1)});
}

void optimisation(Bench& b, int n) {
  const std::array terms{b.dense(67, n), b.dense(67, n), b.dense(67, n)};
  b->sum_and_square(terms, b.number(5));
  b->normalize_rows(b.dense(5, n), 0.6F, 0.1);
  const View v = b.dense(5, n);
  b->apply(Activation::exp, v, v);
  b->adam({0.5F, 0.9F, 0.98F, 0.1F, 0.3F, 0.4F, 0.95F}, b.dense(5, n), b.dense(5, n), v, b.dense(5, n));
}

/// Some instruction sets round the inputs to 7 bits, where the reference has 8.
void int8_product(Bench& b, int n) {
  b->gemm_packed(b.some(7, n), b.packed(n, 71, Precision::int8), {b.some(7, 71)}, {});
}

const OpaqueDevice opaque_device;
const example::ExactDevice example_device;

std::vector<const Device*> devices_to_judge() {
  std::vector<const Device*> devices = all_devices();
  std::ranges::replace(devices, &reference_device(), static_cast<const Device*>(&opaque_device));
  devices.push_back(&example_device);
  return devices;
}

class AgainstTheReference : public ::testing::TestWithParam<std::tuple<const Device*, OracleCase>> {};
INSTANTIATE_TEST_SUITE_P(
    , AgainstTheReference,
    ::testing::Combine(::testing::ValuesIn(devices_to_judge()),
                       ::testing::Values(OracleCase{"products", products}, OracleCase{"rows_by_index", rows_by_index},
                                         OracleCase{"arithmetic", arithmetic}, OracleCase{"norms", norms},
                                         OracleCase{"cells", cells},
                                         OracleCase{"sequences", attention_within_sequences},
                                         OracleCase{"pairs", attention_over_pairs}, OracleCase{"output", output_layer},
                                         OracleCase{"optimisation", optimisation},
                                         OracleCase{"int8", int8_product, 0.05})),
    [](const auto& each) {
      return test_name(*get<0>(each.param), 2) + "_" + get<1>(each.param).name + "_" + std::to_string(each.index);
    });

TEST_P(AgainstTheReference, GivesTheSameResults) {
  const auto& [device, kernels] = GetParam();
  for (const int width : {1, 3, 16, 21, 67}) {
    Bench bench(device->make_backend(2));
    Bench oracle(reference_device().make_backend(1));
    kernels.run(bench, width);
    kernels.run(oracle, width);
    const std::vector<Matrix> found = bench.results();
    const std::vector<Matrix> expected = oracle.results();
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(close(found[i], expected[i], kernels.tolerance)) << "width " << width << ", matrix " << i;
    }
  }
}

}  // namespace
}  // namespace heed::testing
