#include "nn/relative_positions.hpp"

#include <algorithm>
#include <cmath>

#include "autodiff/ops/general.hpp"

namespace heed {
namespace {

/// Returns one of `count` buckets.
int distance_bucket(int distance, int count) {
  const int exact = count / 2;
  if (distance < exact) return distance;
  // With base 2, the distances at which a bucket starts exactly are not lost to rounding.
  const double share = std::log2(1.0 * distance / exact) / std::log2(1.0 * RelativePositions::max_distance / exact);
  return std::min(count - 1, exact + static_cast<int>(share * (count - exact)));
}

}  // namespace

AlibiPositions::AlibiPositions(const ParameterScope& /*scope*/, const LayerConfig& config) {
  const int heads = config.stack.heads;
  for (int h = 1; h <= heads; ++h) {
    left_slopes_.push_back(static_cast<float>(std::exp2(-8.0 * h / heads)));
    right_slopes_.push_back(static_cast<float>(std::exp2(-8 * (heads - h + 0.5) / heads)));
  }
}

Var AlibiPositions::bias(Context& context, AttentionMask& mask) const {
  const List<PairPosition>& pairs = mask.pair_positions(context);
  return column_of(context, static_cast<int>(pairs.size()), [&](int pair) {
    const auto [head, i, j] = pairs[pair];
    return static_cast<float>(j - i) * (j < i ? left_slopes_[head] : -right_slopes_[head]);
  });
}

RelativePositions::RelativePositions(const ParameterScope& scope, const LayerConfig& config)
    : table_(scope.add("positions", buckets, config.stack.heads, ParameterKind::positions, {.spread = 1})) {
  for (int offset = -max_distance; offset <= max_distance; ++offset) {
    bucket_of_.push_back(config.causal
                             ? distance_bucket(std::max(-offset, 0), buckets)
                             : distance_bucket(std::abs(offset), buckets / 2) + (offset > 0 ? buckets / 2 : 0));
  }
}

Var RelativePositions::bias(Context& context, AttentionMask& mask) const {
  const Var& table = context[table_];
  const List<PairPosition>& pairs = mask.pair_positions(context);
  List<int> elements = context.list<int>(pairs.size());
  std::ranges::transform(pairs, elements.begin(), [&](const PairPosition& pair) {
    const int offset = std::clamp(pair.key - pair.query, -max_distance, max_distance);
    return bucket_of_[offset + max_distance] * table.cols() + pair.head;
  });
  return gather(context, reshape(context, table, 1), context.indices(std::move(elements)));
}

}  // namespace heed
