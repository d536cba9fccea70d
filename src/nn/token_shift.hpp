#pragma once

#include <span>

#include "autodiff/context.hpp"

namespace heed {

/// Replaces the third quarter of each token's vector with that of the token before it and, unless causal, the fourth
/// with that of the token after it. Past a sentence's ends these are zeros. The layer that follows thus sees its
/// neighbours from the first step on, where attention would have to learn to find them.
class TokenShift {
 public:
  static constexpr int parts = 4;

  /// This one shifts nothing.
  TokenShift() = default;
  /// This one is for whole sentences.
  static TokenShift within(Workspace& workspace, std::span<const int> offsets, bool causal);
  /// This one is for a decoding step, whose rows go on from the rows `parents` of the last step.
  static TokenShift stepwise(Workspace& workspace, std::span<const int> parents, bool is_first_step);

  /// Both x and the result are [T, D]. In a decoding step `last` holds the last step's x, and is given this step's.
  Var operator()(Context& context, const Var& x, Var* last = nullptr) const;

 private:
  explicit TokenShift(Indices origins) : origins_(std::move(origins)) {}

  /// Each quarter of each row is read from the quarter that is listed here.
  Indices origins_;
};

}  // namespace heed
