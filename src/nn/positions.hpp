#pragma once

#include <span>
#include <vector>

#include "autodiff/context.hpp"
#include "nn/config.hpp"
#include "nn/parameters.hpp"

namespace heed {

/// [count, dim]: sines in the first half of a row, cosines in the second, of p / 10000^(2i/dim) for p from `first`.
std::vector<float> sinusoidal_positions(int first, int count, int dim);

class Positions {
 public:
  /// A learned table has `rows` rows, and later positions share the last.
  Positions(const ParameterScope& scope, const std::string& type, int dim, int rows);

  /// Adds each row's position within its sentence.
  Var add_within(Context& context, const Var& x, std::span<const int> offsets) const;
  /// Adds the same position to every row.
  Var add_one(Context& context, const Var& x, int position) const;

 private:
  /// `positions` are counted from `first`, and are below `count`.
  Var add_rows(Context& context, const Var& x, List<int> positions, int first, int count) const;

  std::string type_;
  Parameter learned_;
  /// The first sinusoidal rows, which serve most sentences.
  std::vector<float> known_;
};

}  // namespace heed
