#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tokenizer/tokenizer.hpp"

namespace heed {

/// All in pieces, with end-of-sentence.
struct LengthLimits {
  /// The most that a model is given at once.
  int longest = 512;
  /// What 99% of the training sources kept within. 0: unknown.
  int trained = 0;
  /// Rows of a learned position table. 0: there is none.
  int positions = 0;
};

/// Text that runs on for longer than this with no sentence end is no sentence, and its rest is left out.
constexpr int longest_sentence = 16384;

/// What a model translates in one go: a line, a sentence, or a stretch of an over-long one.
struct Segment {
  /// The space-separated word of the line in which it starts, from 0.
  int first_word = 0;
  std::string text;
  std::vector<int> ids;
};

struct CutLine {
  /// None for a blank line.
  std::vector<Segment> segments;
  /// Empty, or what the user should know of how the line is treated.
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

/// The first byte of the UTF-8 character that holds byte `place`.
size_t character_start(std::string_view text, size_t place);

/// For a sentence that is longer than the table of learned positions.
std::string positions_warning(int length, const LengthLimits& limits);

/// Encodes cleaned text and cuts it to `limit` pieces, end-of-sentence included, in memory that only `limit` bounds.
/// Sets `shortened` if any of it was left out.
std::vector<int> encode_at_most(const Tokenizer& tokenizer, std::string_view text, int limit, bool& shortened);

}  // namespace heed
