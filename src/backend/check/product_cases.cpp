#include <array>
#include <cmath>

#include "backend/check/bench.hpp"

namespace heed {
namespace {

Operand drawn_operand(Bench& b, int rows, int cols, bool is_turned, int count = 1) {
  return {is_turned ? b.drawn(count * cols, rows) : b.drawn(count * rows, cols), is_turned};
}

void check_products(Bench& b) {
  const auto [m, n, k] = std::array{b.sizes.rows, b.sizes.cols, b.sizes.head_width};
  for (const bool turns_a : {false, true}) {
    for (const bool turns_b : {false, true}) {
      const Epilogue epilogue{turns_b ? b.drawn(1, n) : View(), turns_b && !turns_a};
      b->gemm(drawn_operand(b, m, k, turns_a), drawn_operand(b, k, n, turns_b), b.target(m, n, turns_a), epilogue);
    }
  }
}

void check_stacked_products(Bench& b) {
  const auto [m, n, k] = std::array{b.sizes.rows, b.sizes.cols, b.sizes.head_width};
  for (const auto& [turns_a, turns_b] : {std::pair(false, false), {true, false}, {false, true}})
    b->gemm_stacked(drawn_operand(b, m, k, turns_a, 3), drawn_operand(b, k, n, turns_b, 3), b.blank(3 * m, n), 3);
}

Packed packed_from(Bench& b, const Operand& weights) {
  const Packed packed{b.scratch(b->packed_size(weights.rows(), weights.cols(), Precision::float32)), weights.rows(),
                      weights.cols()};
  b->pack(weights, packed, 0);
  return packed;
}

void check_packed_products(Bench& b) {
  const auto [m, n, k] = std::array{b.sizes.rows, b.sizes.cols, b.sizes.head_width};
  for (const bool is_turned : {false, true}) {
    const Packed packed = packed_from(b, drawn_operand(b, k, n, is_turned));
    b->gemm_packed(b.drawn(m, k), packed, b.target(m, n, is_turned), {b.drawn(1, n)});
    b->gather_packed(packed, b.drawn_list(m, -1, n), b.blank(m, k));
  }
}

void check_loss(Bench& b) {
  const int tokens = b.sizes.is_huge() ? b.sizes.rows : b.sizes.longest / 2 + 1;
  const int words = b.sizes.words;
  constexpr int width = 7;
  const OutputLoss loss{b.drawn(tokens, width), b.drawn(words, width), b.drawn(1, words),
                        b.drawn_list(tokens, 0, words), 0.1F};
  const View scratch = b.scratch(b->output_loss_scratch_size(loss));
  for (const int learning : {words, 2}) {
    const OutputLossGradients gradients{b.blank(tokens, width), b.drawn(learning, width), b.drawn(1, words)};
    b->output_loss(loss, &gradients, scratch, b.total(-12.3));
    if (b.sizes.is_huge()) return;
  }
  b->output_loss(loss, nullptr, scratch, b.total(0));
}

void check_top_k(Bench& b) {
  const int words = b.sizes.words;
  const int rows = b.sizes.is_huge() ? b.sizes.rows : 3;
  constexpr int width = 4;
  constexpr int k = 6;
  // Eighths multiply and add exactly, so the best tokens tie often, and no rounding can change their order.
  const auto eighths = [&](int height, int cols) {
    return b.holding(height, cols, [](int index) { return static_cast<float>(mix(1, index) % 5) / 8; });
  };
  const Packed weights = packed_from(b, transposed(eighths(words, width)));
  b->top_k(eighths(rows, width), weights, eighths(1, words),
           {b.integers(rows, k), b.blank(rows, k), b.drawn_list(2 * rows, 0, words), b.blank(rows, 2),
            b.list({0, 3, 4, words - 1})});
  if (b.sizes.is_huge()) return;
  // Here the best tokens all fall to one thread of a card, and the very best is barred.
  const View bias =
      b.holding(1, words, [](int index) { return index % 256 == 1 ? 9.0F + static_cast<float>(index) / 256 : 0.0F; });
  b->top_k(eighths(rows, width), weights, bias,
           {b.integers(rows, k), b.blank(rows, k), {}, {}, b.list({(words - 2) / 256 * 256 + 1})});
}

}  // namespace

std::span<const KernelCase> product_cases() {
  static constexpr std::array<KernelCase, 7> cases{{
      {"products", check_products},
      {"products in TF32", check_products, Precision::tf32},
      {"products in bfloat16", check_products, Precision::bfloat16},
      {"stacked products", check_stacked_products},
      {"packed products", check_packed_products},
      {"output layer and loss", check_loss},
      {"output layer and top k", check_top_k},
  }};
  return cases;
}

}  // namespace heed
