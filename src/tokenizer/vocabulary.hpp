#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tokenizer/segmenter.hpp"

namespace heed {

/// The ids of a translation model, and their pieces.
class Vocabulary {
 public:
  /// The segmenter's own ids, and one more for end-of-sentence if it has none.
  explicit Vocabulary(const Segmenter& segmenter);
  /// Ids of another's choosing: see TokenizerParts.
  explicit Vocabulary(std::vector<std::string> pieces);
  Vocabulary(const Vocabulary&) = delete;
  Vocabulary& operator=(const Vocabulary&) = delete;
  ~Vocabulary() = default;

  int size() const { return static_cast<int>(pieces_.size()); }
  const std::vector<std::string>& pieces() const { return pieces_; }
  PieceKind kind(int id) const { return kinds_.at(id); }
  /// unknown() for a missing or special piece.
  int find(std::string_view piece) const;

  int unknown() const { return unknown_; }
  int start() const { return start_; }
  int end() const { return end_; }
  /// Whether the ids are separate from the segmenter's.
  bool separate() const { return separate_; }

 private:
  void index_pieces();

  std::vector<std::string> pieces_;
  std::vector<PieceKind> kinds_;
  std::unordered_map<std::string_view, int> ids_;
  int unknown_ = -1;
  int start_ = -1;
  int end_ = -1;
  bool separate_ = false;
};

}  // namespace heed
