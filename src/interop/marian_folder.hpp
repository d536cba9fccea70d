#pragma once

#include "config/config.hpp"
#include "interop/foreign_weights.hpp"
#include "tokenizer/tokenizers.hpp"

namespace heed {

/// A Hugging Face MarianMT folder, with its settings in heed's terms and its tensors still under their own names.
struct MarianFolder {
  Config config;
  Tokenizers tokenizers;
  ForeignWeights weights;
};

MarianFolder read_marian_folder(const Path& folder);

}  // namespace heed
