#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/words.hpp"

namespace heed {

/// Links a word of the source to one of its translation. Words have spaces between them, and count from 0.
struct WordLink {
  int source;
  int target;
  auto operator<=>(const WordLink&) const = default;
};

/// Links some bytes of a segment's translation to a byte of the line.
struct TextLink {
  size_t source;
  Stretch target;
};

struct Alternative {
  std::string text;
  /// The score is log-probability / length ^ penalty. A line of several segments has the mean of theirs.
  double score = 0;
  /// On request, these hold the pieces, with end-of-sentence, and the log-probability of each.
  std::vector<std::string> tokens;
  std::vector<double> token_scores;
  /// On request, a segment has `links`, and a line has one link of `alignment` for each target word.
  std::vector<TextLink> links;
  std::vector<WordLink> alignment;
};

struct TranslatedSegment {
  Stretch in_line;
  /// The best comes first, and there is always one.
  std::vector<Alternative> alternatives;
  /// Without this, the text was not the model's, and has no score.
  bool was_searched = true;
};

struct JoinOptions {
  /// The line is copied from this byte on, where no segment covers it.
  size_t start = 0;
  /// Without this, nothing is copied, and segments only get a space between them.
  bool keeps_gaps = true;
  bool aligns = false;
};

/// Makes a line's alternatives from its segments'. The k-th joins the k-th of each segment, or that segment's last.
std::vector<Alternative> join_segments(std::string_view line, std::span<const TranslatedSegment> segments,
                                       const JoinOptions& options);

/// Drops each translation whose text an earlier one has.
void keep_distinct(std::vector<Alternative>& translations);

}  // namespace heed
