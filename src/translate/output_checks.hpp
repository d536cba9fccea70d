#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "translate/segment.hpp"

// These look at what a model wrote for a segment, before anything is put back into it.
namespace heed {

struct DigitChanges {
  /// These are the places in the segment's text of the numbers that the output lacks.
  std::vector<size_t> lost;
  /// This is the first group of digits that the output has and the source lacks, or is empty.
  std::string added;
};

/// Stand-ins do not count, and neither do the marks that group thousands.
DigitChanges compare_digits(const Segment& segment, std::string_view output);

/// Words a warning for each sign that the output is a poor one.
std::vector<std::string> output_warnings(const Segment& segment, int frame_size, std::string_view output,
                                         std::span<const int> tokens);

}  // namespace heed
