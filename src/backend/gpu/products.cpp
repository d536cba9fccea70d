// Matrix products, and the output layer. A packed matrix is simply its transpose, [cols, depth], as weights are stored.
#include <algorithm>

#include "backend/gpu/backend.hpp"
#include "base/error.hpp"

namespace heed::gpu {
namespace {

View rows_of(const Packed& packed) {
  return {packed.memory.buffer, packed.memory.offset, packed.cols, packed.depth, packed.depth};
}

/// Logits exist for so many of `rows` tokens at a time: enough for a large product, in 128 MiB at most.
int tokens_at_once(int rows, int words) {
  constexpr int most_logits = 1 << 25;
  return std::max(ceil_div(rows, std::max(ceil_div(rows, std::max(most_logits / words, 1)), 1)), 1);
}

}  // namespace

void GpuBackend::multiply_in(Precision precision, const Operand& a, const Operand& b, const Target& c, int count) {
  const auto matrix = [&](const Operand& x) {
    const View& view = x.view;
    return Product::Matrix{memory_of(view), view.offset, std::max(view.stride, view.cols),
                           int64_t{view.rows / count} * view.stride, x.transposed};
  };
  const int depth = a.transposed ? a.view.rows / count : a.view.cols;
  if (depth == 0 && !c.accumulate) fill(c.view, 0);
  if (depth == 0 || c.view.size() == 0) return;
  queue_.multiply({matrix(a), matrix(b), matrix({c.view}), c.view.rows / count, c.view.cols, depth, count, c.accumulate,
                   precision});
}

void GpuBackend::finish(const View& c, const Epilogue& epilogue) {
  if (!epilogue.bias && !epilogue.relu) return;
  each_element("add_bias", c, epilogue.bias, static_cast<int>(epilogue.relu ? Activation::relu : Activation::identity),
               c);
}

void GpuBackend::gemm(const Operand& a, const Operand& b, const Target& c, const Epilogue& epilogue) {
  multiply_in(precision_, a, b, c);
  finish(c.view, epilogue);
}

void GpuBackend::gemm_stacked(const Operand& a, const Operand& b, const View& c, int count) {
  multiply_in(precision_, a, b, {c}, count);
}

size_t GpuBackend::packed_size(int depth, int cols, Precision precision) {
  expect(precision != Precision::int8, "a card has no products in int8");
  return size_t{1} * depth * cols;
}

void GpuBackend::pack(const Operand& b, const Packed& packed, int first_col) {
  const View own = rows_of(packed).row_range(first_col, b.cols());
  if (b.transposed) return axpby(1, b.view, 0, own);
  queue_.launch("transpose", ceil_div<int>(b.rows(), tile_side) * ceil_div<int>(b.cols(), tile_side), b.rows(),
                b.cols(), b.view, own);
}

void GpuBackend::gemm_packed(const View& a, const Packed& b, const Target& c, const Epilogue& epilogue) {
  multiply_in(b.precision == Precision::float32 ? precision_ : b.precision, {a}, transposed(rows_of(b)), c);
  finish(c.view, epilogue);
}

void GpuBackend::gather_packed(const Packed& table, const IndexView& indices, const View& out) {
  gather(rows_of(table), indices, out);
}

size_t GpuBackend::output_loss_scratch_size(const OutputLoss& loss) {
  const size_t tokens = loss.hidden.rows;
  return round_up<size_t>(tokens, 16) +
         size_t{1} * tokens_at_once(loss.hidden.rows, loss.weights.rows) * round_up(loss.weights.rows, 8);
}

void GpuBackend::output_loss(const OutputLoss& loss, const OutputLossGradients* gradients, const View& scratch,
                             const View& total) {
  const int tokens = loss.hidden.rows;
  const int words = loss.weights.rows;
  const int at_once = tokens_at_once(tokens, words);
  const View losses{scratch.buffer, scratch.offset, 1, tokens, tokens};
  for (int first = 0; first < tokens; first += at_once) {
    const int count = std::min(at_once, tokens - first);
    // Tensor cores want each row to start on a round address.
    const View logits{scratch.buffer, scratch.offset + round_up(tokens, 16), count, words, round_up(words, 8)};
    const View hidden = loss.hidden.row_range(first, count);
    gemm({hidden}, transposed(loss.weights), {logits}, {});
    queue_.launch("cross_entropy", count, words, logits, loss.bias, loss.targets.subspan(first, count), loss.smoothing,
                  gradients != nullptr, losses.col_range(first, count));
    if (gradients == nullptr) continue;
    const int learning = gradients->weights.rows;
    gemm({logits}, {loss.weights}, {gradients->hidden.row_range(first, count)}, {});
    gemm(transposed(logits.col_range(words - learning, learning)), {hidden}, {gradients->weights, true}, {});
    sum_rows(logits, {gradients->bias, true});
  }
  add_up(losses, {total, true});
}

void GpuBackend::top_k(const View& hidden, const Packed& weights, const View& bias, const TopK& out) {
  const int words = weights.cols;
  const int at_once = tokens_at_once(hidden.rows, words);
  const int wanted = out.wanted_a_row();
  for (int first = 0; first < hidden.rows; first += at_once) {
    const int count = std::min(at_once, hidden.rows - first);
    const View products = own_matrix(count, round_up(words, 8)).col_range(0, words);
    gemm_packed(hidden.row_range(first, count), weights, {products}, {});
    queue_.launch("top_k", count, words, products, bias, out.k(), out.barred, out.barred.count(),
                  out.tokens.row_range(first, count), out.log_probabilities.row_range(first, count),
                  out.wanted.range(first * wanted, count * wanted), wanted,
                  out.wanted_log_probabilities.row_range(first, count));
  }
}

}  // namespace heed::gpu
