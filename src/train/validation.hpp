#pragma once

#include "train/preparation.hpp"

namespace heed {

/// Scores weights on the validation set as `heed evaluate` would, and logs the result with a few translations.
class Validator {
 public:
  /// `prepared` must outlive it.
  Validator(const Preparation& prepared, const Device& device, int threads);

  /// `weights` is a flat buffer. If the loss is not finite, nothing is translated or logged.
  ValidationScores run(const DeviceBuffer& weights, int64_t step, const ProgressCallback& on_progress);

 private:
  void log_samples(std::span<const std::string> hypotheses) const;

  const Preparation& prepared_;
  const Device& device_;
  int threads_;
  BleuTokenizer bleu_tokenizer_;
  /// What does not change, such as sources and warnings about them, is logged only the first time.
  bool first_ = true;
};

}  // namespace heed
