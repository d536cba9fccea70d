#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizer/tokenizer.hpp"
#include "translate/segment.hpp"

namespace heed {

/// All lengths are in pieces, with end-of-sentence.
struct LengthLimits {
  /// A model is given at most this many at once.
  int longest = 512;
  /// 99% of the training sources kept within this length. It is 0 if unknown.
  int trained = 0;
  /// A learned position table has this many rows. It is 0 if there is no such table.
  int positions = 0;
};

/// Text that runs on for longer than this with no sentence end is no sentence, and its rest gets no segment.
constexpr int longest_sentence = 16384;

struct CutLine {
  /// A blank line has no segments.
  std::vector<Segment> segments;
  bool was_too_long = false;
  bool left_out = false;
};

class LineCutter {
 public:
  using SegmentMaker = std::function<Segment(Stretch)>;

  /// `frame_size` counts the ids that a segment may have beyond the limits.
  LineCutter(int frame_size, std::string language, LengthLimits limits);

  /// Adds the segments of a stretch of `line` to `cut`. It stays whole unless `split` asks for its sentences or it is
  /// past the limit.
  void cut(std::string_view line, Stretch stretch, bool split, const SegmentMaker& make, CutLine& cut) const;
  /// Words a warning about the lengths, or returns nothing. `was_split` is whether sentences were asked for.
  std::string warning(const CutLine& cut, bool was_split) const;
  const LengthLimits& limits() const { return limits_; }

 private:
  struct CutProgress;
  bool add_if_short(std::string_view text, int limit, CutProgress& progress) const;
  void add_halves(std::string_view text, CutProgress& progress) const;

  int frame_size_;
  std::string language_;
  LengthLimits limits_;
};

/// Words the warning for a sentence that is longer than the table of learned positions.
std::string positions_warning(int length, const LengthLimits& limits);

/// Encodes cleaned text and cuts it to `limit` pieces, end-of-sentence included, in memory that only `limit` bounds.
/// Sets `shortened` if any of it was left out.
std::vector<int> encode_at_most(const Tokenizer& tokenizer, std::string_view text, int limit, bool& shortened);

}  // namespace heed
