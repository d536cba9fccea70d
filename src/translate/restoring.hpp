#pragma once

#include <functional>
#include <string_view>

#include "translate/alignment.hpp"
#include "translate/segment.hpp"
#include "translate/translation.hpp"

namespace heed {

/// Holds what a model wrote for a segment.
struct Draft {
  std::string text;
  /// The user's prefix makes up this many of the first bytes, which stay as they are.
  size_t given = 0;
  /// This is called only if it is needed.
  std::function<Alignment()> align;
};

struct Restored {
  std::string text;
  std::vector<TextLink> links;
  /// The model put unnumbered placeholders in another order, and they were put back in their own.
  bool was_reordered = false;
};

/// Undoes a SegmentEditor's work, whatever the model wrote. Each held text comes out once, tags nest as they did, and
/// capitals return. `language` is the target's.
Restored restore(const Segment& segment, const Draft& draft, const std::string& language, bool wants_links);

}  // namespace heed
