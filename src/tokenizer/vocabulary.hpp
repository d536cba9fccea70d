#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tokenizer/segmenter.hpp"

namespace heed {

struct SpecialIds {
  int unknown;
  int start;
  int end;
};

/// Maps a translation model's ids to their pieces, and back.
class Vocabulary {
 public:
  /// Takes the segmenter's own ids, and one more for end-of-sentence if it has none.
  explicit Vocabulary(const Segmenter& segmenter);
  /// Takes ids that another toolkit chose; see TokenizerParts.
  Vocabulary(std::vector<std::string> pieces, const std::optional<SpecialIds>& special,
             const std::vector<std::string>& tags);
  Vocabulary(const Vocabulary&) = delete;
  Vocabulary& operator=(const Vocabulary&) = delete;
  ~Vocabulary() = default;

  int size() const { return static_cast<int>(pieces_.size()); }
  const std::vector<std::string>& pieces() const { return pieces_; }
  PieceKind kind(int id) const { return kinds_.at(id); }
  /// Returns unknown() for a missing or special piece.
  int find(std::string_view piece) const;

  int unknown() const { return unknown_; }
  int start() const { return start_; }
  int end() const { return end_; }
  /// Tells whether the ids are separate from the segmenter's.
  bool separate() const { return separate_; }
  /// Tells whether it has tags such as ">>fr<<", with which a line may begin.
  bool has_line_tags() const { return has_line_tags_; }

 private:
  void index_pieces();

  std::vector<std::string> pieces_;
  std::vector<PieceKind> kinds_;
  std::unordered_map<std::string_view, int> ids_;
  int unknown_ = -1;
  int start_ = -1;
  int end_ = -1;
  bool separate_ = false;
  bool has_line_tags_ = false;
};

}  // namespace heed
