#pragma once

#include "checkpoint/model_folder.hpp"

namespace heed {

/// Writes a Transformer's weights and settings as CTranslate2's model.bin. Each key must have an exportable value.
void write_ctranslate2_model(const SavedModel& model, const Path& path);

}  // namespace heed
