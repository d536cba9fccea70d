#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace heed {

/// A piece spells the space before a word with this mark.
constexpr std::string_view word_mark = "▁";

enum class PieceKind {
  text,
  /// A byte piece is spelled like "<0x0A>".
  byte,
  /// A tag, such as ">>fr<<", names a language. It is read and never written.
  tag,
  /// A special piece never matches text.
  special
};

/// Splits text with a SentencePiece model. The ids that a translation model uses are a Vocabulary's.
class Segmenter {
 public:
  struct Segment {
    std::string piece;
    size_t begin;
    size_t end;
  };
  enum class Method { merges, unigram, fixed };

  /// `name` is for the message if `model` is damaged.
  Segmenter(std::string_view model, std::string_view name);
  ~Segmenter();
  Segmenter(const Segmenter&) = delete;
  Segmenter& operator=(const Segmenter&) = delete;

  std::vector<Segment> split(std::string_view text) const;
  /// If this holds, splitting each word alone comes to the same as splitting the sentence.
  bool splits_at_spaces() const { return splits_at_spaces_; }

  Method method() const { return method_; }
  /// The score is higher for an earlier BPE merge; for unigram it is the log-probability. Only pieces of text have one.
  std::optional<float> score(std::string_view piece) const;

  bool has(std::string_view piece) const;
  int size() const;
  const std::string& piece(int id) const;
  PieceKind kind(int id) const;
  int unknown() const;
  /// Both are -1 where the model has none.
  int start() const;
  int end() const;

 private:
  std::unique_ptr<sentencepiece::SentencePieceProcessor> processor_;
  Method method_ = Method::fixed;
  bool splits_at_spaces_ = false;
};

}  // namespace heed
