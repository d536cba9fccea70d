#pragma once

#include <span>
#include <vector>

#include "nn/attention/mask.hpp"
#include "nn/config.hpp"
#include "nn/parameters.hpp"

namespace heed {

/// Returns each token's position within its sentence, counted from 0.
Indices positions_within(Workspace& workspace, std::span<const int> offsets);

/// Tells a stack the order of its tokens. The key `positions` names its kind, and the encoder and the decoder have one
/// each. A kind overrides the places where it acts. `positions` has one entry for each of the T tokens.
class PositionScheme {
 public:
  virtual ~PositionScheme() = default;

  /// Acts on the stack's input. Both x and the result are [T, D].
  virtual Var embed(Context& /*context*/, const Var& x, const Indices& /*positions*/) const { return x; }

  /// Acts on the queries of each self-attention, and again on its keys. Both x and the result are [T, heads * d], with
  /// the heads side by side.
  virtual Var transform(Context& /*context*/, const Var& x, const Indices& /*positions*/) const { return x; }

  /// Returns what each self-attention adds to its scores, as [P, 1], for the P pairs that mask.pair_positions() lists.
  /// It is called once a pass, and the layers share the result.
  virtual Var bias(Context& /*context*/, AttentionMask& /*mask*/) const { return {}; }
};

class NoPositions final : public PositionScheme {
 public:
  NoPositions(const ParameterScope& /*scope*/, const LayerConfig& /*config*/) {}
};

/// Returns [count, dim], with a row for each position p from `first`. The first half of a row holds the sines of
/// p / 10000^(2 i / dim), and the second half holds their cosines.
std::vector<float> sinusoidal_positions(int first, int count, int dim);

/// Looks up the rows of sinusoidal_positions().
class Sinusoids {
 public:
  explicit Sinusoids(int dim);
  /// Returns [T, dim].
  Tensor at(Context& context, const Indices& positions) const;

 private:
  int dim_;
  /// These first rows serve most sentences.
  std::vector<float> known_;
};

/// Adds the row of sinusoidal_positions() to each embedding (Vaswani et al. 2017).
class SinusoidalPositions final : public PositionScheme {
 public:
  SinusoidalPositions(const ParameterScope& /*scope*/, const LayerConfig& config) : sinusoids_(config.model.dim) {}
  Var embed(Context& context, const Var& x, const Indices& positions) const override;

 private:
  Sinusoids sinusoids_;
};

/// Adds a row of a learned table, [max_positions, D], to each embedding. Later positions share the last row.
class LearnedPositions final : public PositionScheme {
 public:
  LearnedPositions(const ParameterScope& scope, const LayerConfig& config);
  Var embed(Context& context, const Var& x, const Indices& positions) const override;

 private:
  Parameter table_;
};

}  // namespace heed
