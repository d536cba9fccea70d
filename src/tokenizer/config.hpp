#pragma once

#include <optional>

#include "base/os/files.hpp"

namespace heed {

enum class UnitType { bpe, unigram, character, word };

struct UnitConfig {
  UnitType type = UnitType::bpe;
  int size = 8000;
  /// If this names a SentencePiece model, none is trained.
  Path model;
};

struct TokenizerConfig {
  /// These units serve both sides. If either side has units of its own, they are what each side starts from.
  UnitConfig units;
  std::optional<UnitConfig> source;
  std::optional<UnitConfig> target;
  /// Subword sampling is off at 0. Otherwise this is BPE's chance of skipping a merge, or unigram's smoothing exponent.
  float sampling = 0;
  /// A tokenizer that heed trains gives each digit a piece of its own.
  bool split_digits = false;

  bool shared() const { return !source && !target; }
};

}  // namespace heed
