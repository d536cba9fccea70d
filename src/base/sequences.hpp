#pragma once

#include <span>
#include <vector>

namespace heed {

/// Holds token sequences end to end, with no padding: sequence i is tokens[offsets[i] .. offsets[i + 1]).
struct Sequences {
  std::vector<int> tokens;
  std::vector<int> offsets{0};

  int count() const { return static_cast<int>(offsets.size()) - 1; }
  int token_count() const { return offsets.back(); }
  int length(int index) const { return offsets[index + 1] - offsets[index]; }
  std::span<const int> operator[](int index) const { return std::span(tokens).subspan(offsets[index], length(index)); }

  void add(std::span<const int> sequence) {
    tokens.insert(tokens.end(), sequence.begin(), sequence.end());
    offsets.push_back(static_cast<int>(tokens.size()));
  }
  /// Keeps the memory for the next use.
  void clear() {
    tokens.clear();
    offsets.resize(1);
  }
};

/// Holds sentence pairs. Every sequence, on both sides, ends in its end-of-sentence token.
struct Batch {
  Sequences source;
  Sequences target;
};

}  // namespace heed
