#pragma once

#include "base/os/files.hpp"
#include "report/markup.hpp"

namespace heed {

/// Saves each figure as SVG, and as PDF with its fonts embedded. First it removes the figures of an earlier report,
/// whose names match the regular expression `ours`, and leaves any other file alone.
void save_figures(std::span<const NamedFigure> figures, const Path& folder, const std::string& ours);

}  // namespace heed
