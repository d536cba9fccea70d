#pragma once

#include <vector>

namespace heed {

/// All that a model and a search need to know of the vocabularies. The ids are the target side's.
struct VocabularyShape {
  /// With this as `start`, the decoder starts from a zero vector and not from a token's embedding.
  static constexpr int zero_start = -1;

  int source_size = 0;
  int target_size = 0;
  int start = 1;
  int end = 2;
  /// These ids rise.
  std::vector<int> never_generated;
  /// Each target begins with its language's tag, from which the decoder starts in place of `start`.
  bool starts_with_tag = false;
  /// Fine-tuning has just added this many pieces at the end of either vocabulary.
  int new_source_pieces = 0;
  int new_target_pieces = 0;
};

}  // namespace heed
