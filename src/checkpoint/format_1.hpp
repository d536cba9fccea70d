#pragma once

#include <map>
#include <optional>
#include <string>

#include "autodiff/parameter.hpp"

namespace heed {

/// Says where each parameter lies in the unnamed flat buffers of a checkpoint of format 1. All sizes count floats.
struct Format1Layout {
  std::map<std::string, size_t> offsets;
  size_t size = 0;
};

/// Lays the parameters out as format 1 did, whatever their order in `table`. There is no result if the table has a
/// name that format 1 could not hold.
std::optional<Format1Layout> format_1_layout(const ParameterTable& table);

}  // namespace heed
