#pragma once

#include "report/analysis.hpp"

namespace heed {

struct NamedFigure {
  /// This names the figure's file, without the extension.
  std::string name;
  std::string svg;
};

/// A figure for which there is no data is left out.
struct ComparisonFigures {
  std::vector<NamedFigure> ranking;
  std::vector<NamedFigure> learning;
  std::vector<NamedFigure> length;
  std::vector<NamedFigure> cost;
  /// Each of Comparison::attended has a figure for each system that has attention.
  std::vector<std::vector<NamedFigure>> attention;
};

ComparisonFigures figures_for(const Comparison& comparison, const Analysis& analysis);

}  // namespace heed
