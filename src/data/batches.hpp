#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/random.hpp"
#include "base/sequences.hpp"
#include "data/corpus.hpp"
#include "data/noise.hpp"

namespace heed {

struct BatchOptions {
  /// This counts target tokens, with end-of-sentence. A batch passes it by at most its corpus's longest sentence.
  int batch_tokens = 2048;
  uint64_t seed = 1;
  /// A batch joins about this many runs, each of sentences of one length. Fewer shorten an RNN's time loop; more make
  /// an update a fairer sample of the corpus.
  int runs = 4;
  /// This is TokenizerConfig::sampling.
  float sampling = 0;
  /// This share of the pairs is disturbed. Above 0, the markup of all pairs is hidden too.
  float noise_share = 0;
};

/// Gives every epoch's batches. Each depends only on the corpus, the options and its number, so there is no state to
/// save.
class BatchStream {
 public:
  /// `corpus` must outlive the stream.
  BatchStream(const Corpus& corpus, const BatchOptions& options);

  /// The count is the same in every epoch.
  int64_t batches_per_epoch() const { return batches_per_epoch_; }

  /// Replaces `batch` by batch `number`, which counts from 0 through all epochs and so is step - 1. The longest target
  /// comes first. Any order of calls works; entering another epoch costs one shuffle.
  void fill(int64_t number, Batch& batch);

 private:
  struct Item {
    uint32_t pair;
    int length;
  };
  struct Pair {
    std::vector<int> source;
    std::vector<int> target;
  };

  std::vector<Item> draw_items(Random& random) const;
  void plan(int64_t epoch);
  void add_noise(Pair& pair, int64_t number, uint64_t key, int& spare_tokens) const;
  void resample(Pair& pair, uint64_t key, int& spare_tokens) const;

  const Corpus* corpus_;
  BatchOptions options_;
  std::optional<PairNoise> noise_;
  int64_t batches_per_epoch_ = 0;
  int64_t epoch_ = -1;
  std::vector<Item> items_;
  std::vector<size_t> cuts_;
  std::vector<Pair> pairs_;
  std::vector<size_t> order_;
};

}  // namespace heed
