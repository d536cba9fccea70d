#pragma once

#include "report/analysis.hpp"

namespace heed {

struct NamedFigure {
  /// Its file's, without the extension.
  std::string name;
  std::string svg;
};

/// A comparison's figures. One for which there is no data is left out.
struct ComparisonFigures {
  std::vector<NamedFigure> ranking;
  std::vector<NamedFigure> learning;
  std::vector<NamedFigure> length;
  std::vector<NamedFigure> cost;
  /// For each of Comparison::attended, one for each system that has attention.
  std::vector<std::vector<NamedFigure>> attention;
};

ComparisonFigures figures_for(const Comparison& comparison, const Analysis& analysis);

}  // namespace heed
