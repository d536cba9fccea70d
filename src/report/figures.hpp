#pragma once

#include "report/markup.hpp"
#include "report/results.hpp"

namespace heed {

/// A figure for which there is no data is left out.
struct ComparisonFigures {
  std::vector<NamedFigure> ranking;
  std::vector<NamedFigure> learning;
  std::vector<NamedFigure> length;
  std::vector<NamedFigure> words;
  std::vector<NamedFigure> cost;
};

ComparisonFigures figures_for(const Results& results);

}  // namespace heed
