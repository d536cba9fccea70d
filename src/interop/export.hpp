#pragma once

#include "checkpoint/model_folder.hpp"

namespace heed {

/// Writes a folder that CTranslate2 loads. Refuses, by name, any key whose policy does not allow its value.
void export_ctranslate2(const SavedModel& model, const Path& out, bool overwrite);

}  // namespace heed
