#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "text/spans.hpp"
#include "tokenizer/stand_ins.hpp"

namespace heed {

/// Makes clean training pairs look like real text as a model gets it. The idea is from the training of Mozilla's
/// Firefox models.
class PairNoise {
 public:
  explicit PairNoise(const Tokenizers& tokenizers);

  /// Is cheap, and false if the source cannot hold a tag or a placeholder.
  bool may_have_markup(std::span<const int> source) const;
  /// Takes out the tags of both sides, and gives stand-ins to the placeholders that they share, as translating does.
  bool hide_markup(std::string& source, std::string& target, Random& random) const;
  /// Makes one change, which is drawn at random. Like the above, it returns false if it found nothing to change.
  bool disturb(std::string& source, std::string& target, Random& random) const;

 private:
  std::string draw_stand_in(const std::string& source, Random& random) const;
  bool add_word_to_copy(std::string& source, std::string& target, Random& random) const;

  StandIns stand_ins_;
  SpanFinder span_finder_;
  std::vector<bool> starts_markup_;
};

}  // namespace heed
