#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/os/files.hpp"
#include "data/pairs.hpp"
#include "translate/word_alignment.hpp"

namespace heed {

/// Holds the links that people gave one sentence pair. The possible ones include the sure ones.
struct GoldLinks {
  WordLinks sure;
  WordLinks possible;
};

/// Reads a line of links for each pair: `i-j` is sure, and `ipj` or `i?j` possible. They count from 1 unless a 0
/// occurs. Refuses anything else, and a link to a word that its pair lacks, with the file and line.
std::vector<GoldLinks> read_gold_links(const Path& file, std::span<const TextPair> pairs, const std::string& encoding);

/// Sums links over sentences. The scores are in percent, and as Och and Ney (2003) define them.
class AlignmentScore {
 public:
  void add(const WordLinks& found, const GoldLinks& gold);

  /// Each is NaN if there is no link to go by.
  double error_rate() const { return 100 - 100 * (found_sure_ + found_possible_) / (found_ + sure_); }
  double precision() const { return 100 * found_possible_ / found_; }
  double recall() const { return 100 * found_sure_ / sure_; }

 private:
  double found_ = 0;
  double sure_ = 0;
  double found_sure_ = 0;
  double found_possible_ = 0;
};

}  // namespace heed
