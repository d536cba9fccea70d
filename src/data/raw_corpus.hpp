#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "data/config.hpp"
#include "data/pairs.hpp"
#include "tokenizer/training.hpp"

namespace heed {

class Blob;
class BlobWriter;

/// One pass over the training text finds these figures.
struct CorpusStats {
  int64_t read = 0;
  int64_t empty = 0;
  /// Repeats of an earlier pair are counted here, but kept.
  int64_t duplicates = 0;
  /// These pairs were too long for the tokenizer's sample.
  int64_t unsampled = 0;
  /// These count the pairs that an epoch sees, before the length filters, and the bytes of their target side. Both
  /// follow the weights, and the bytes are an estimate where pairs are held out.
  int64_t pairs = 0;
  int64_t target_bytes = 0;
  /// This counts the distinct characters of the tokenizer's sample, over both sides.
  int64_t alphabet = 0;
  /// These count the validation and test pairs with a sentence that is also trained on.
  int64_t valid_overlap = 0;
  int64_t test_overlap = 0;
};

/// The first step of preparing data, which needs no tokenizer: reads and checks every corpus, holds out a validation
/// set if none is given, and draws the tokenizer's sample. No seed enters, so runs that differ in seed share all this.
///
///     const RawCorpus raw(config.data);
///     const Tokenizers tokenizers = raw.tokenizers(config.tokenizer);  // or those of an earlier run
///     const Corpus corpus(raw, tokenizers, threads);
///     log_summary(raw, corpus);
///     BatchStream batches(corpus, {.batch_tokens = 2048, .seed = 1});
class RawCorpus {
 public:
  explicit RawCorpus(DataConfig config);

  const DataConfig& config() const { return config_; }
  const CorpusStats& facts() const { return facts_; }
  /// The fingerprint changes with the training pairs, their weights and the filters, but not with paths, compression or
  /// line ends.
  uint64_t fingerprint() const;
  /// This also tells a no-break space from a plain one. Checkpoints store the other.
  uint64_t exact_fingerprint() const;

  /// There is always a pair. The pairs are not cleaned: clean the source before translating it, and score against the
  /// raw target.
  const std::vector<TextPair>& valid() const { return valid_; }
  const std::vector<TextPair>& test() const { return test_; }
  /// Counts the training pairs that were set aside for validation.
  int64_t held_out() const { return static_cast<int64_t>(held_out_.size()); }

  /// Returns all the training pairs of a small corpus, and some megabytes of a large one.
  TextSample sample(size_t most_pairs = SIZE_MAX) const;
  /// Calls make_tokenizers on this corpus's sample, through the cache.
  Tokenizers tokenizers(const TokenizerConfig& config) const;

  /// Reads the pairs of config().train[subcorpus] again, cleaned, without the empty and the held-out ones. Throws
  /// InputError if they have changed since the first pass.
  void read_training_pairs(size_t subcorpus, const PairSink& sink) const;

 private:
  struct Subcorpus {
    /// Pairs are numbered through all subcorpora, leaving out the empty pairs.
    int64_t begin = 0;
    uint64_t hash = 0;
    uint64_t target_hash = 0;
  };

  std::optional<uint64_t> cache_key() const;
  void scan(BlobWriter& writer);
  void load(bool repeat_notices);

  DataConfig config_;
  std::vector<TextPair> valid_;
  std::vector<TextPair> test_;
  /// A subcorpus that can be read only once, such as a FIFO, has a copy of its pairs here.
  std::vector<std::shared_ptr<const Blob>> copies_;
  /// scan() writes this, and load() reads the other members from it.
  std::shared_ptr<const Blob> findings_;
  CorpusStats facts_;
  std::vector<Subcorpus> subcorpora_;
  std::vector<int64_t> held_out_;
  std::string_view sample_;
};

}  // namespace heed
