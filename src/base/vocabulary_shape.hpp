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
  std::vector<int> never_generated;
};

}  // namespace heed
