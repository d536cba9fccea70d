#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

class Segmenter;
class Vocabulary;

struct Piece {
  int id = 0;
  /// For a plot: valid UTF-8, with "▁" where a word starts, and the text itself for an unknown piece.
  std::string label;
  /// Its bytes in Segmented::text, without the space before it. Empty for end-of-sentence.
  size_t begin = 0;
  size_t end = 0;
  /// Which of the text's space-separated words it belongs to, from 0. -1 for end-of-sentence.
  int word = -1;
};

struct Segmented {
  std::string text;
  /// One for each id.
  std::vector<Piece> pieces;
};

/// Turns one side's text into a model's ids, and back. Cheap to copy, and safe to share between threads.
/// Text that goes in must have been through clean_text.
class Tokenizer {
 public:
  /// With `unspaced_cjk`, decoding leaves no space between two Chinese or Japanese characters.
  Tokenizer(std::shared_ptr<const Segmenter> segmenter, std::shared_ptr<const Vocabulary> vocabulary,
            bool unspaced_cjk = false);

  int size() const;
  int end() const;
  int unknown() const;
  /// Every id's piece, as the vocabulary spells it.
  std::vector<std::string> pieces() const;

  /// Ends in the end-of-sentence token.
  std::vector<int> encode(std::string_view text) const;
  /// The start of a sentence, to force on the decoder: no end-of-sentence, and no unknown tokens.
  std::vector<int> encode_prefix(std::string_view text) const;
  /// The ids of encode(), each with its place in `text`.
  Segmented encode_pieces(std::string_view text) const;

  /// Always one line of valid UTF-8. Special and unknown tokens, and halves of characters, leave no mark.
  std::string decode(std::span<const int> ids) const;
  /// The text of decode(), and each id's place in it.
  Segmented decode_pieces(std::span<const int> ids) const;

  /// Another way to split what encode() gave, drawn from `key` alone. `strength` is TokenizerConfig::sampling.
  /// Characters and words have only one way.
  std::vector<int> resample(std::span<const int> ids, float strength, uint64_t key) const;

  /// Whether a sentence's ids are those of its words, end to end.
  bool encodes_by_word() const;
  const Segmenter& segmenter() const { return *segmenter_; }
  const Vocabulary& vocabulary() const { return *vocabulary_; }

 private:
  std::shared_ptr<const Segmenter> segmenter_;
  std::shared_ptr<const Vocabulary> vocabulary_;
  bool unspaced_cjk_;
};

}  // namespace heed
