#include "nn/attention/window.hpp"

#include <algorithm>
#include <cmath>

namespace heed {

Window::Window(const ParameterScope& scope, const CrossAttentionConfig& config, int dim)
    : type_(config.window), half_width_(config.half_width) {
  if (type_ == WindowType::predictive)
    predictor_ = Predictor{{scope / "hidden", dim, dim, Bias::without}, {scope, dim}};
}

std::optional<SparseMask> Window::mask(Context& context, const Var& queries, std::span<const int> source_offsets,
                                       std::span<const int> sentences, int step) const {
  if (type_ == WindowType::global) return {};

  const auto first = [&](int query) { return source_offsets[sentences[query]]; };
  const auto length = [&](int query) { return source_offsets[sentences[query] + 1] - first(query); };
  const auto around = [&](const auto& centre_of) {
    return pairs_in_ranges(context, queries.rows(), [&](int query) {
      const int centre = centre_of(query);
      // A predicted centre may be one past the last position, and its window must still hold a key.
      return KeyRange{first(query) + std::clamp(centre - half_width_, 0, length(query) - 1),
                      first(query) + std::min(centre + half_width_ + 1, length(query))};
    });
  };
  if (!predictor_) return SparseMask{around([&](int query) { return std::min(step, length(query) - 1); })};

  // The centre is p = S sigmoid(v' tanh(W q)), as [Q, 1], where S is the sentence's length.
  const Var share =
      apply(context, Activation::sigmoid, predictor_->v(context, predictor_->w(context, queries, Activation::tanh)));
  const Var p = multiply(context, share, column_of(context, queries.rows(), length));
  const List<float> centres = context.download("download window centres", p.value);
  const PairList pairs = around(
      [&](int query) { return std::isfinite(centres[query]) ? static_cast<int>(std::lround(centres[query])) : 0; });

  // Position j is damped by exp(-(j - p)^2 / (2 sigma^2)), as [P, 1], where sigma is half of half_width.
  const Indices pair_queries = pairs.queries(context);
  const Var j =
      column_of(context, pairs.count(), [&](int pair) { return pairs.keys[pair] - first(pair_queries[pair]); });
  const Var gap = subtract(context, j, gather(context, p, pair_queries));
  const float sigma = static_cast<float>(half_width_) / 2;
  return SparseMask{
      pairs, apply(context, Activation::exp, scale(context, multiply(context, gap, gap), -1 / (2 * sigma * sigma)))};
}

}  // namespace heed
