#include "nn/positions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "autodiff/ops/general.hpp"

namespace heed {
namespace {

constexpr int known_rows = 260;

}  // namespace

std::vector<float> sinusoidal_positions(int first, int count, int dim) {
  std::vector<float> table(static_cast<size_t>(count) * dim);
  const int half = dim / 2;
  for (int i = 0; i < half; ++i) {
    // Each row is the last one turned by a fixed angle, which is far cheaper than a sine and a cosine.
    const double step = std::pow(10000.0, -2.0 * i / dim);
    const double step_sine = std::sin(step);
    const double step_cosine = std::cos(step);
    double sine = std::sin(first * step);
    double cosine = std::cos(first * step);
    for (size_t at = i; at < table.size(); at += dim) {
      table[at] = static_cast<float>(sine);
      table[at + half] = static_cast<float>(cosine);
      cosine = cosine * step_cosine - std::exchange(sine, sine * step_cosine + cosine * step_sine) * step_sine;
    }
  }
  return table;
}

Positions::Positions(const ParameterScope& scope, const std::string& type, int dim, int rows) : type_(type) {
  if (type == "sinusoidal") known_ = sinusoidal_positions(0, known_rows, dim);
  if (type == "learned") {
    // As large as the sinusoids, so that neither kind starts with the stronger signal.
    learned_ =
        scope.add("positions", rows, dim, ParameterKind::positions, {.spread = 1 / std::numbers::sqrt2_v<float>});
  }
}

Var Positions::add_within(Context& context, const Var& x, std::span<const int> offsets) const {
  List<int> positions = context.list<int>(x.rows());
  int longest = 0;
  for (size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (int row = offsets[s]; row < offsets[s + 1]; ++row) positions[row] = row - offsets[s];
    longest = std::max(longest, offsets[s + 1] - offsets[s]);
  }
  return add_rows(context, x, std::move(positions), 0, longest);
}

Var Positions::add_one(Context& context, const Var& x, int position) const {
  return add_rows(context, x, context.list<int>(1), position, 1);
}

Var Positions::add_rows(Context& context, const Var& x, List<int> positions, int first, int count) const {
  if (type_ == "none") return x;
  Var table;
  if (type_ == "learned") {
    table = context[learned_];
    for (int& position : positions) position = std::min(first + position, table.rows() - 1);
  } else if (first + count <= known_rows) {
    table = context.variable(Tensor(context.constant(known_, x.cols()).row_range(first, count)));
  } else {
    table = context.variable(context.upload(sinusoidal_positions(first, count, x.cols()), x.cols()));
  }
  return add(context, x, gather(context, table, context.indices(std::move(positions))));
}

}  // namespace heed
