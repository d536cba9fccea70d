// A function's arguments may be evaluated in any order, but it is the same order on both benches.
#include <array>
#include <cmath>
#include <numeric>

#include "backend/check/bench.hpp"

namespace heed {
namespace {

void check_copies(Bench& b) {
  const View from = b.drawn();
  std::vector<float> values(from.size());
  b->download(from, std::as_writable_bytes(std::span(values)));
  b->upload(std::as_bytes(std::span(values)), b.blank());
  b->fill(b.blank(), 2.5F);
}

void check_axpby(Bench& b) {
  b->axpby(0.5F, b.drawn(), 0, b.blank());
  b->axpby(0.5F, b.drawn(), -2, b.drawn());
  b->axpby(3, b.drawn(1, b.sizes.cols), 1, b.drawn());
  b->axpby(3, b.drawn(1, 1), 1, b.drawn(5, 5).diagonal());
  if (b.sizes.is_huge()) b->axpby(0.5F, b.drawn(1, b.sizes.cols), 1, b.drawn(2 * b.sizes.rows, b.sizes.cols));
}

void check_multiply(Bench& b) {
  b->multiply(b.drawn(), b.drawn(), {b.blank()});
  b->multiply(b.drawn(), b.drawn(b.sizes.rows, 1), {b.drawn(), true});
}

void check_apply(Bench& b) {
  using enum Activation;
  for (int number = 0; number <= static_cast<int>(gelu_tanh); ++number) {
    const auto function = static_cast<Activation>(number);
    const View x =
        b.drawn(3, b.sizes.cols, function == log || function == sqrt || function == reciprocal ? 0.2F : -4, 4);
    const View y = b.blank(3, b.sizes.cols);
    b->apply(function, x, y);
    b->apply_backward(function, slope_needs_input(function) ? x : y, b.drawn(3, b.sizes.cols));
  }
}

void check_combine(Bench& b) {
  const int cols = b.sizes.cols;
  for (const Combination function : {Combination::power, Combination::minimum, Combination::maximum}) {
    // Small whole numbers meet the special cases: zeros, negative bases and ties.
    const View x = b.holding(3, cols, [](int index) { return static_cast<float>(index % 5 - 1); });
    const View y = b.holding(3, cols, [](int index) { return static_cast<float>(index % 3 + 1); });
    b->combine(function, x, y, b.blank(3, cols));
    b->combine_backward(function, x, y, b.drawn(3, cols), b.drawn(3, cols));
  }
}

/// A card sums a matrix this tall in two stages.
constexpr int tall = 4200;

void check_sums(Bench& b) {
  for (const bool accumulate : {false, true}) b->sum_rows(b.drawn(), b.target(1, b.sizes.cols, accumulate));
  b->sum_rows(b.drawn(tall, 3), b.target(1, 3, true));
  b->sum_columns(b.drawn(), b.blank(b.sizes.rows, 1));
}

void check_gather_and_scatter(Bench& b) {
  const int rows = b.sizes.rows;
  std::vector<int> reversed(rows);
  std::iota(reversed.rbegin(), reversed.rend(), 1);
  b->gather(b.drawn(7, b.sizes.cols), b.drawn_list(rows, -1, 7), b.blank());
  b->scatter(b.drawn(), b.list(reversed), b.drawn(rows + 2, b.sizes.cols));
  b->scatter_add(b.drawn(), b.drawn_list(rows, -1, 7), b.drawn(9, b.sizes.cols));
}

DropoutMask drawn_mask(Bench& b, int rows) { return {0.3F, 0xFEDCBA9876543210, b.drawn_list(rows, -1000, 1000)}; }

void check_dropout(Bench& b) { b->dropout(b.drawn(), drawn_mask(b, b.sizes.rows), b.blank()); }

void check_norm(Bench& b, int rows, int cols, bool is_full) {
  const ResidualNorm norm{is_full ? drawn_mask(b, rows) : DropoutMask(),
                          b.drawn(1, cols),
                          is_full ? b.drawn(1, cols) : View(),
                          1e-2F,
                          b.blank(rows, cols),
                          b.blank(rows, 2, true)};
  b->residual_norm(is_full ? b.drawn(rows, cols) : View(), b.drawn(rows, cols), norm, b.blank(rows, cols));
  const View gradient = b.drawn(rows, cols);
  b->residual_norm_backward(norm, {gradient, b.target(rows, cols, is_full), is_full ? gradient : b.blank(rows, cols),
                                   b.drawn(1, cols), is_full ? b.drawn(1, cols) : View()});
}

void check_norms(Bench& b) {
  for (const bool is_full : {true, false}) check_norm(b, b.sizes.rows, b.sizes.cols, is_full);
  if (b.sizes.is_large()) check_norm(b, tall, 3, true);
}

void check_cell(Bench& b, int gates) {
  const int rows = b.sizes.rows;
  const int cols = gates * b.sizes.cols;
  const CellStep step{b.drawn(rows, cols), b.drawn(rows, cols), b.drawn()};
  const CellStep gradients{b.blank(rows, cols), b.blank(rows, cols), b.blank()};
  gates == 3 ? b->gru(step, b.blank()) : b->lstm(step, b.blank(), b.blank());
  gates == 3 ? b->gru_backward(step, b.drawn(), gradients) : b->lstm_backward(step, b.drawn(), b.drawn(), gradients);
}

void check_rotate(Bench& b) {
  const int rows = b.sizes.rows;
  const int width = 2 * b.sizes.head_width;
  for (const bool back : {false, true})
    b->rotate(b.drawn(rows, 3 * width), b.drawn(rows, width), back ? -1 : 1, b.target(rows, 3 * width, back));
}

void check_optimiser(Bench& b) {
  const auto dense = [&](float low) { return b.drawn(b.sizes.rows, b.sizes.cols, low, 1, true); };
  b->sum_and_square(std::array{dense(-1), dense(-1), dense(-1)}, b.total(NAN));
  // A loss or a norm that is not finite must reach the host as that.
  for (const float value : {0.0F, INFINITY, NAN})
    b->sum_and_square(std::array{b.holding(1, 1, [&](int /*index*/) { return value; })}, b.total(1));
  b->normalize_rows(b.drawn(3, b.sizes.words, -1, 1, true), 2, 1e-3);
  b->normalize_rows(b.drawn(2, 5, 0, 0, true), 2, 0);
  b->adam({0.5F, 0.9F, 0.98F, 1e-3F, 0.1F, 0.7F, 0.99F}, dense(-1), dense(-1), dense(0), dense(-1));
}

}  // namespace

std::span<const KernelCase> general_cases() {
  static constexpr std::array<KernelCase, 13> cases{{
      {"upload, download and fill", check_copies},
      {"axpby", check_axpby},
      {"multiply", check_multiply},
      {"activations", check_apply},
      {"power, minimum and maximum", check_combine},
      {"sums of rows and columns", check_sums},
      {"gather and scatter", check_gather_and_scatter},
      {"dropout", check_dropout},
      {"residual and norm", check_norms},
      {"GRU", [](Bench& b) { check_cell(b, 3); }},
      {"LSTM", [](Bench& b) { check_cell(b, 4); }},
      {"rotary positions", check_rotate},
      {"norms and Adam", check_optimiser},
  }};
  return cases;
}

}  // namespace heed
