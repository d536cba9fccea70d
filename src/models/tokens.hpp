#pragma once

#include <span>

#include "base/sequences.hpp"
#include "nn/attention/mask.hpp"

namespace heed {

/// Holds one side of some sentence pairs as the layers see it, with a row for each of T tokens and no padding.
struct Tokens {
  /// Takes the sentences `chosen` of a batch, in that order.
  Tokens(Workspace& workspace, const Sequences& batch, std::span<const int> chosen);

  int sentence_count() const { return offsets.count() - 1; }

  Indices ids;
  /// Sentence s has the rows [offsets[s], offsets[s + 1]).
  Indices offsets;
  /// These tell the batch's tokens apart, for dropout.
  Indices keys;
  /// This is shown the side's self-attention.
  AttentionObserver* observer = nullptr;
};

struct EncodedSource {
  /// This is the encoder's output, [T, D].
  Var vectors;
  Indices offsets;
  /// This is shown the attention over it.
  AttentionObserver* observer = nullptr;

  int sentence_count() const { return offsets.count() - 1; }
};

}  // namespace heed
