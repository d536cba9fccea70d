#pragma once

#include "autodiff/ops/general.hpp"
#include "nn/positions.hpp"

namespace heed {

/// Adds slope * (j - i) to the score of query i and key j, with a learned slope for each head.
class SlopedPositions final : public PositionScheme {
 public:
  SlopedPositions(const ParameterScope& scope, const LayerConfig& config)
      : slopes_(scope.add("slopes", 1, config.stack.heads, ParameterKind::vector, {})) {}

  Var bias(Context& context, AttentionMask& mask) const override {
    List<int> heads = context.list<int>();
    List<float> distances = context.list<float>();
    for (const PairPosition& pair : mask.pair_positions(context)) {
      heads.push_back(pair.head);
      distances.push_back(static_cast<float>(pair.key - pair.query));
    }
    const Var slopes = gather(context, reshape(context, context[slopes_], 1), context.indices(heads));  // [P, 1]
    return multiply(context, slopes, context.variable(context.upload(distances, 1)));
  }

 private:
  Parameter slopes_;
};

}  // namespace heed
