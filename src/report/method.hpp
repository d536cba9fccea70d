#pragma once

#include "report/results.hpp"

namespace heed {

/// Returns a paragraph for a paper, which says how the results were made.
std::string method_of(const Results& results);

}  // namespace heed
