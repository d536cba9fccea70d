#pragma once

#include "checkpoint/model_folder.hpp"

namespace heed {

/// Writes a folder that CTranslate2 loads. Refuses all but standard Transformers, naming the key that is not.
void export_ctranslate2(const SavedModel& model, const Path& out, bool overwrite);

}  // namespace heed
