#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

class Segmenter;
class Vocabulary;

struct Piece {
  int id = 0;
  /// A plot shows this. It is valid UTF-8, with "▁" where a word starts, and the text itself for an unknown piece.
  std::string label;
  /// These bound its bytes in Segmented::text, without the space before it. End-of-sentence has no bytes.
  size_t begin = 0;
  size_t end = 0;
  /// Space-separated words count from 0. End-of-sentence and the frame belong to word -1.
  int word = -1;
};

struct Segmented {
  std::string text;
  /// There is one piece for each id.
  std::vector<Piece> pieces;

  std::vector<int> ids() const;
};

/// A multilingual model reads this around each sentence: tag_before, the pieces of text + sentence, the end token, and
/// tag_after. A sentence that begins with a tag of its own, such as ">>fr<<", does not get the text.
struct Frame {
  std::string text;
  std::optional<int> tag_before;
  std::optional<int> tag_after;
};

/// Turns one side's text into a model's ids, and back. It is cheap to copy, and safe to share between threads. Text
/// that goes in must have been through clean_text, or through clean_target and with_known_spaces().
class Tokenizer {
 public:
  /// With `unspaced_cjk`, decoding leaves no space between two Chinese or Japanese characters.
  Tokenizer(std::shared_ptr<const Segmenter> segmenter, std::shared_ptr<const Vocabulary> vocabulary,
            bool unspaced_cjk = false);

  /// Returns a tokenizer whose encode() and encode_pieces() put each sentence in the frame.
  Tokenizer framed(Frame frame) const;
  const Frame& frame() const { return frame_; }
  /// Counts the ids that the frame adds.
  int frame_size() const { return frame_size_; }
  /// Returns the id of a language's tag. Throws InputError if the vocabulary lacks it.
  int tag(std::string_view piece) const;
  /// Returns the tag that the text begins with, such as ">>fr<<", if the vocabulary has any of that kind.
  std::string_view leading_tag(std::string_view text) const;

  int size() const;
  int end() const;
  int unknown() const;
  /// Lists every id's piece, as the vocabulary spells it.
  std::vector<std::string> pieces() const;

  /// The result ends in the end-of-sentence token, unless the frame has a tag after it.
  std::vector<int> encode(std::string_view text) const;
  /// Encodes the start of a sentence, to force on the decoder. The result has no frame, end-of-sentence or unknown
  /// token.
  std::vector<int> encode_prefix(std::string_view text) const;
  /// Tells whether the text has no unknown piece, and none that is only a byte.
  bool can_spell(std::string_view text) const;
  /// Gives the ids of encode(), each with its place in `text`.
  Segmented encode_pieces(std::string_view text) const;
  /// If a piece lies across a byte of its text, this replaces it with the longest ones that do not.
  void cut_at(size_t place, Segmented& segmented) const;

  /// The result is always one line of valid UTF-8. Special and unknown tokens, and halves of characters, leave no mark.
  std::string decode(std::span<const int> ids) const;
  /// Gives the text of decode(), and each id's place in it.
  Segmented decode_pieces(std::span<const int> ids) const;

  /// Draws another way to split what encode() gave, from `key` alone. `strength` is TokenizerConfig::sampling.
  /// Characters and words have only one way.
  std::vector<int> resample(std::span<const int> ids, float strength, uint64_t key) const;

  /// If this holds, a sentence's ids are those of its words, end to end.
  bool encodes_by_word() const;
  /// Returns a cleaned target with those of its no-break spaces that this vocabulary has.
  std::string with_known_spaces(std::string_view text) const;
  const Segmenter& segmenter() const { return *segmenter_; }
  const Vocabulary& vocabulary() const { return *vocabulary_; }

 private:
  std::shared_ptr<const Segmenter> segmenter_;
  std::shared_ptr<const Vocabulary> vocabulary_;
  bool unspaced_cjk_;
  Frame frame_;
  int frame_size_ = 0;
};

}  // namespace heed
