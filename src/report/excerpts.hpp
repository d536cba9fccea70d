#pragma once

#include "report/comparison.hpp"
#include "report/markup.hpp"
#include "report/table.hpp"

namespace heed {

/// Holds the parts of a report that quote the test set.
struct Excerpts {
  /// Each shows a sentence on which the systems' first runs differ most, by the range of their chrF.
  std::vector<TextTable> contested;

  struct Attended {
    std::string source;
    /// There is one for each system that has attention.
    std::vector<NamedFigure> figures;
  };
  std::vector<Attended> attended;
};

Excerpts excerpts_of(const Comparison& comparison);

}  // namespace heed
