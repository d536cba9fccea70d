#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "data/pairs.hpp"
#include "tokenizer/training.hpp"

namespace heed {

/// Remembers cleaned training pairs as they stream past: the hashes of all, and the text of a bounded sample. The
/// sample is the distinct pairs with the lowest hashes, so it does not depend on their order.
class PairIndex {
 public:
  struct Split {
    /// These numbers of pairs rise. None shares a sentence with a pair that is left.
    std::vector<int64_t> held_out;
    /// These are the distinct pairs among them.
    std::vector<TextPair> valid;
  };

  explicit PairIndex(size_t sample_bytes = size_t{24} << 20U) : sample_budget_(sample_bytes) {}

  /// Returns the pair's hash, and may move from the pair.
  uint64_t add(TextPair& pair);
  int64_t size() const { return static_cast<int64_t>(hashes_.size()); }
  /// Counts the pairs that were too long for the sample.
  int64_t unsampled() const { return unsampled_; }

  /// Call once all are added. Marks, and counts, the repeats of an earlier pair.
  int64_t find_duplicates();
  /// Call after find_duplicates(). Sets aside a twentieth of the distinct pairs, and at most about `most`; or none,
  /// if there are too few. Those no longer count for overlap() or sample().
  Split hold_out(int64_t most);

  /// Counts those of `pairs` that have a sentence which is trained on.
  int64_t overlap(const std::vector<TextPair>& pairs) const;
  TextSample sample() const;

 private:
  struct Hashes {
    uint64_t source;
    uint64_t target;
  };
  struct Sampled {
    uint32_t number;
    TextPair pair;
  };

  template <typename Key, typename Visit>
  void for_equal_neighbours(const Key& key, const Visit& visit) const;
  std::vector<uint32_t> groups() const;

  std::deque<Hashes> hashes_;
  std::vector<bool> duplicate_;
  std::vector<bool> held_out_;
  std::map<uint64_t, Sampled> sample_;
  size_t sample_budget_;
  size_t sample_bytes_ = 0;
  uint64_t sample_ceiling_ = UINT64_MAX;
  int64_t unsampled_ = 0;
};

}  // namespace heed
