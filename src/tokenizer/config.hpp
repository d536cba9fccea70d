#pragma once

#include <optional>

#include "base/os/files.hpp"

namespace heed {

enum class UnitType { bpe, unigram, character, word };

struct UnitConfig {
  UnitType type = UnitType::bpe;
  int size = 8000;
  /// An existing SentencePiece model, used in place of training one.
  Path model;
};

struct TokenizerConfig {
  /// Serves both sides, unless either side has units of its own; then it is what each side starts from.
  UnitConfig units;
  std::optional<UnitConfig> source;
  std::optional<UnitConfig> target;
  /// Subword sampling while training, 0 for none: BPE's chance of skipping a merge, or unigram's smoothing exponent.
  float sampling = 0;

  bool shared() const { return !source && !target; }
};

}  // namespace heed
