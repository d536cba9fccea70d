#pragma once

#include "report/results.hpp"

namespace heed {

/// Makes any text stand for itself in LaTeX, on one line. A long word may break after a sign.
std::string latex_text(std::string_view text);

/// Gives a tabular of the scores, and one of the costs if they are known. Each is as wide as the column that it stands
/// in, and needs only the booktabs package.
std::string latex_tables(const Results& results);

}  // namespace heed
