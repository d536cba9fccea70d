#pragma once

#include "base/os/files.hpp"

namespace heed {

/// Converts a Hugging Face MarianMT folder into the model folder `out`. All is checked before anything is written.
void import_marian(const Path& folder, const Path& out, bool overwrite);

}  // namespace heed
