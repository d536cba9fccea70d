#pragma once

#include <vector>

#include "document/source.hpp"

namespace heed {

/// A cue is one subtitle.
struct Cue {
  double start_seconds;
  double end_seconds;
  /// These are its lines of text. There may be none.
  std::vector<Stretch> lines;
};

/// Reads SubRip or WebVTT. A block that is no cue is refused, unless WebVTT allows it.
std::vector<Cue> read_cues(const Source& source, bool is_webvtt);

}  // namespace heed
