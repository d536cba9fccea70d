#pragma once

#include "base/os/files.hpp"

namespace heed {

/// Converts a Hugging Face folder into the model folder `out`, with the importer that its `model_type` names.
/// Everything is checked before anything is written.
void import_model(const Path& folder, const Path& out, bool overwrite);

}  // namespace heed
