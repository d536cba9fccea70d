#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tokenizer/tokenizer.hpp"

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

/// Text that runs on for longer than this with no sentence end is no sentence, and its rest is left out.
constexpr int longest_sentence = 16384;

/// A segment is what a model translates in one go: a line, a sentence, or a stretch of an over-long one.
struct Segment {
  /// It starts in this space-separated word of the line, counting from 0.
  int first_word = 0;
  std::string text;
  std::vector<int> ids;
};

struct CutLine {
  /// A blank line has no segments.
  std::vector<Segment> segments;
  /// This tells the user if the line is treated in an unusual way.
  std::string warning;
};

class LineCutter {
 public:
  LineCutter(Tokenizer tokenizer, std::string language, LengthLimits limits);

  /// Cleans and encodes a line. It stays whole unless `split` asks for its sentences or it is past the limit.
  CutLine cut(std::string_view line, bool split) const;
  const LengthLimits& limits() const { return limits_; }

 private:
  struct CutProgress;
  bool add_if_short(std::string_view text, int limit, CutProgress& progress) const;
  void add_halves(std::string_view text, CutProgress& progress) const;
  std::string length_warning(const std::vector<Segment>& segments, bool split) const;

  Tokenizer tokenizer_;
  std::string language_;
  LengthLimits limits_;
};

/// Finds the first byte of the UTF-8 character that holds byte `place`.
size_t character_start(std::string_view text, size_t place);

/// Words the warning for a sentence that is longer than the table of learned positions.
std::string positions_warning(int length, const LengthLimits& limits);

/// Encodes cleaned text and cuts it to `limit` pieces, end-of-sentence included, in memory that only `limit` bounds.
/// Sets `shortened` if any of it was left out.
std::vector<int> encode_at_most(const Tokenizer& tokenizer, std::string_view text, int limit, bool& shortened);

}  // namespace heed
