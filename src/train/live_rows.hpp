#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/sequences.hpp"
#include "base/vocabulary_shape.hpp"
#include "models/output_sample.hpp"

namespace heed {

/// Lists the only rows of the embedding tables that a step with a sampled softmax can give a gradient. Clearing and
/// summing the whole tables instead would cost each worker the same, however small its share of the batch.
class LiveRows {
 public:
  explicit LiveRows(const VocabularyShape& vocabulary)
      : start_(vocabulary.start), is_live_(std::max(vocabulary.source_size, vocabulary.target_size)) {
    rows_.reserve(is_live_.size());
  }

  void find(const Batch& batch, const OutputSample& sample) {
    if (start_ != VocabularyShape::zero_start) is_live_[start_] = 1;
    for (const int token : batch.source.tokens) is_live_[token] = 1;
    // The sample has every target token.
    for (const int piece : sample.pieces()) is_live_[piece] = 1;
    rows_.clear();
    for (int row = 0; row < std::ssize(is_live_); ++row) {
      if (is_live_[row] != 0) rows_.push_back(row);
    }
    std::ranges::fill(is_live_, 0);
  }

  /// These rise. One list serves all the tables.
  std::span<const int> rows() const { return rows_; }

 private:
  int start_;
  std::vector<char> is_live_;
  std::vector<int> rows_;
};

}  // namespace heed
