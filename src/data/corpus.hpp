#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "data/raw_corpus.hpp"
#include "tokenizer/tokenizers.hpp"

namespace heed {

/// Describes one side's kept sentences, in pieces with end-of-sentence.
struct Lengths {
  int64_t total = 0;
  int64_t unknown = 0;
  int median = 0;
  int percentile_97_5 = 0;
  int percentile_99 = 0;
  int longest = 0;
};

struct TokenStats {
  int64_t kept = 0;
  int64_t too_long = 0;
  int64_t bad_ratio = 0;
  Lengths source;
  Lengths target;
};

/// Holds the filtered training pairs as ids, in a mapped file of the cache.
class Corpus {
 public:
  /// Each entry of DataConfig::train gives one subcorpus, which has the pairs from `begin` up to `end`.
  struct Subcorpus {
    int64_t begin;
    int64_t end;
    double weight;
    /// These have the frames of its languages.
    Tokenizers tokenizers;
  };

  /// Throws InputError if the filters leave no pair.
  Corpus(const RawCorpus& raw, Tokenizers tokenizers, int threads);

  int64_t size() const { return facts_.kept; }
  const TokenStats& facts() const { return facts_; }
  const std::vector<Subcorpus>& subcorpora() const { return subcorpora_; }
  const Tokenizers& tokenizers() const { return tokenizers_; }
  /// The filter lets a sentence have this many pieces, not counting end-of-sentence.
  int max_length() const { return max_length_; }

  int target_length(int64_t pair) const;
  /// Replaces the contents of `source` and `target`. Both end in end-of-sentence.
  void read(int64_t pair, std::vector<int>& source, std::vector<int>& target) const;

 private:
  Tokenizers tokenizers_;
  int max_length_;
  std::shared_ptr<const Blob> blob_;
  std::string_view ids_;
  std::string_view index_;
  TokenStats facts_;
  std::vector<Subcorpus> subcorpora_;
};

/// Logs what was kept and dropped, lengths and duplicates, and warns of overlap and of a tiny corpus.
void log_summary(const RawCorpus& raw, const Corpus& corpus, bool is_fine_tuning = false);

}  // namespace heed
