#pragma once

#include <span>

#include "base/sequences.hpp"
#include "nn/attention/mask.hpp"

namespace heed {

/// One side of some sentence pairs, as the layers see it: a row for each token.
struct Tokens {
  /// The sentences `chosen` of a batch, in that order.
  Tokens(Workspace& workspace, const Sequences& batch, std::span<const int> chosen);

  int sentence_count() const { return offsets.count() - 1; }

  Indices ids;
  Indices offsets;
  /// Tell the batch's tokens apart, for dropout.
  Indices keys;
  /// Of this side's self-attention.
  AttentionObserver* observer = nullptr;
};

/// The encoder's output.
struct EncodedSource {
  Var vectors;
  Indices offsets;
  /// Of the attention over it.
  AttentionObserver* observer = nullptr;

  int sentence_count() const { return offsets.count() - 1; }
};

}  // namespace heed
