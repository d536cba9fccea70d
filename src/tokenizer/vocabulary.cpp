#include "tokenizer/vocabulary.hpp"

#include "base/error.hpp"

namespace heed {
namespace {

PieceKind kind_by_spelling(std::string_view piece) {
  if (piece.empty() || piece == "<unk>" || piece == "<s>" || piece == "</s>" || piece == "<pad>")
    return PieceKind::special;
  if (piece.starts_with(">>") && piece.ends_with("<<")) return PieceKind::tag;
  const bool byte = piece.size() == 6 && piece.starts_with("<0x") && piece.ends_with('>');
  return byte ? PieceKind::byte : PieceKind::text;
}

}  // namespace

Vocabulary::Vocabulary(const Segmenter& segmenter)
    : unknown_(segmenter.unknown()), start_(segmenter.start()), end_(segmenter.end()) {
  for (int id = 0; id < segmenter.size(); ++id) {
    pieces_.push_back(segmenter.piece(id));
    kinds_.push_back(segmenter.kind(id));
  }
  if (end_ < 0) {
    end_ = size();
    pieces_.emplace_back("</s>");
    kinds_.push_back(PieceKind::special);
  }
  index_pieces();
}

Vocabulary::Vocabulary(std::vector<std::string> pieces, const std::optional<SpecialIds>& special,
                       const std::vector<std::string>& tags)
    : pieces_(std::move(pieces)), separate_(true) {
  for (int id = 0; id < size(); ++id) {
    kinds_.push_back(kind_by_spelling(pieces_[id]));
    has_line_tags_ |= kinds_[id] == PieceKind::tag;
    if (pieces_[id] == "<unk>") unknown_ = id;
    if (pieces_[id] == "<pad>") start_ = id;
    if (pieces_[id] == "</s>") end_ = id;
  }
  if (special) {
    for (const int id : {unknown_ = special->unknown, start_ = special->start, end_ = special->end}) {
      if (id < 0 || id >= size()) refuse("a special token has the id {}, and the vocabulary has {} pieces", id, size());
      kinds_[id] = PieceKind::special;
    }
  }
  if (unknown_ < 0 || end_ < 0) refuse("the vocabulary has no {} token", end_ < 0 ? "</s>" : "<unk>");
  index_pieces();
  for (const std::string& tag : tags) {
    if (const int id = find(tag); id != unknown_) kinds_[id] = PieceKind::tag;
  }
}

void Vocabulary::index_pieces() {
  if (start_ < 0) start_ = end_;
  ids_.reserve(pieces_.size());
  for (int id = 0; id < size(); ++id) {
    if (kinds_[id] != PieceKind::special) ids_.emplace(pieces_[id], id);
  }
}

int Vocabulary::find(std::string_view piece) const {
  const auto found = ids_.find(piece);
  return found == ids_.end() ? unknown_ : found->second;
}

}  // namespace heed
