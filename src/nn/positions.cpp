#include "nn/positions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "autodiff/ops/general.hpp"

namespace heed {
namespace {

constexpr int known_rows = 260;

template <typename RowOf>
Indices rows_for(Workspace& workspace, const Indices& positions, const RowOf& row_of) {
  List<int> rows = workspace.list<int>(positions.size());
  std::ranges::transform(positions, rows.begin(), row_of);
  return workspace.indices(std::move(rows));
}

}  // namespace

Indices positions_within(Workspace& workspace, std::span<const int> offsets) {
  List<int> positions = workspace.list<int>(offsets.back());
  for (size_t s = 0; s + 1 < offsets.size(); ++s) {
    std::iota(positions.begin() + offsets[s], positions.begin() + offsets[s + 1], 0);
  }
  return workspace.indices(std::move(positions));
}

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

Sinusoids::Sinusoids(int dim) : dim_(dim), known_(sinusoidal_positions(0, known_rows, dim)) {}

Tensor Sinusoids::at(Context& context, const Indices& positions) const {
  const auto [first, last] = std::ranges::minmax(positions);
  if (last < known_rows) return context.rows_at(context.constant(known_, dim_), positions);

  const Tensor table = context.upload(sinusoidal_positions(first, last - first + 1, dim_), dim_);
  return context.rows_at(table,
                         rows_for(context, positions, [first = first](int position) { return position - first; }));
}

Var SinusoidalPositions::embed(Context& context, const Var& x, const Indices& positions) const {
  return add(context, x, context.variable(sinusoids_.at(context, positions)));
}

// The table starts as large as the sinusoids, so that neither kind starts with the stronger signal.
LearnedPositions::LearnedPositions(const ParameterScope& scope, const LayerConfig& config)
    : table_(scope.add("positions", config.model.max_positions, config.model.dim, ParameterKind::positions,
                       {.spread = 1 / std::numbers::sqrt2_v<float>})) {}

Var LearnedPositions::embed(Context& context, const Var& x, const Indices& positions) const {
  const Var& table = context[table_];
  const Indices rows = rows_for(context, positions, [&](int position) { return std::min(position, table.rows() - 1); });
  return add(context, x, gather(context, table, rows));
}

}  // namespace heed
