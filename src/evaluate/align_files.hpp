#pragma once

#include <string>

#include "translate/loading.hpp"

namespace heed {

struct AlignFiles {
  Path source;
  Path target;
  Path output = "-";
  std::string encoding;
  /// With gold links, their scores are logged; or with `json` they are the output, in place of the links.
  Path gold;
  bool json = false;
};

/// Writes a line of links for each pair. `reverse` may be empty.
void align_files(const Path& model, const Path& reverse, LoadSettings loading, const AlignFiles& files);

}  // namespace heed
