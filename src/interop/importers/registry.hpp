#pragma once

#include <string_view>
#include <vector>

#include "interop/foreign_folder.hpp"
#include "interop/renamed_weights.hpp"
#include "tokenizer/tokenizers.hpp"

namespace heed {

/// A foreign model in heed's terms. Its tensors are still in the folder, under their own names.
struct ForeignModel {
  /// The importer sets `model`, and whatever else the folder tells. `tokenizer` is filled in from `tokenizers`.
  Config config;
  Tokenizers tokenizers;
  TensorNames names;
};

/// Reads one family of models. What it returns is checked, and written as a model folder, by import_model().
struct Importer {
  /// The importer is chosen by this value of `model_type` in the folder's config.json.
  std::string_view model_type;
  ForeignModel (*read)(const ForeignFolder& folder);
};

/// A program may add importers of its own, before it imports anything.
std::vector<Importer>& importers();

}  // namespace heed
