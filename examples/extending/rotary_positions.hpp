#pragma once

#include <algorithm>

#include "autodiff/ops/general.hpp"
#include "nn/positions.hpp"

namespace heed {

/// Turns each pair (a, b) = (x[m], x[m + d/2]) of a head by the angle p / 10000^(2m/d), where p is the token's position
/// and d is even (Su et al. 2021). A query's product with a key then depends on their distance alone.
class RotaryPositions final : public PositionScheme {
 public:
  RotaryPositions(const ParameterScope& /*scope*/, const LayerConfig& config)
      : d_(config.model.dim / config.stack.heads) {}

  Var transform(Context& context, const Var& x, const Indices& positions) const override {
    const int heads = x.cols() / d_;
    const int half = d_ / 2;
    List<int> rows = context.list<int>();
    for (const int position : positions) rows.insert(rows.end(), heads, position);

    const Tensor table = context.upload(sinusoidal_positions(0, std::ranges::max(positions) + 1, d_), d_);
    const Var angles = context.variable(context.rows_at(table, context.indices(rows)));  // [T * heads, d]
    const Var sin = col_range(context, angles, 0, half);
    const Var cos = col_range(context, angles, half, half);

    const Var by_head = reshape(context, x, d_);  // [T * heads, d]
    const Var a = col_range(context, by_head, 0, half);
    const Var b = col_range(context, by_head, half, half);
    const Var turned_a = subtract(context, multiply(context, a, cos), multiply(context, b, sin));
    const Var turned_b = add(context, multiply(context, b, cos), multiply(context, a, sin));
    return reshape(context, concat_cols(context, {turned_a, turned_b}), x.cols());
  }

 private:
  int d_;
};

}  // namespace heed
