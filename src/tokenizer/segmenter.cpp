#include "tokenizer/segmenter.hpp"

#include <sentencepiece_processor.h>

#include "base/error.hpp"

namespace heed {

Segmenter::Segmenter(std::string_view model, std::string_view name)
    : processor_(std::make_unique<sentencepiece::SentencePieceProcessor>()) {
  if (model.empty() || !processor_->LoadFromSerializedProto({model.data(), model.size()}).ok()) {
    refuse("{} is not a SentencePiece model, or is damaged", name);
  }
  // The library does not tell its model's type, but each type offers different calls.
  std::vector<std::vector<int>> alternatives;
  if (std::vector<int> ids; processor_->SampleEncode("a", -1, 0.5F, &ids).ok()) {
    method_ = processor_->NBestEncode("a", 2, &alternatives).ok() ? Method::unigram : Method::merges;
  }

  std::string probe;
  for (const Segment& segment : split("a a")) probe += segment.piece == "<0x61>" ? "a" : segment.piece;
  splits_at_spaces_ = probe == "▁a▁a";
  for (int id = 0; id < size() && splits_at_spaces_; ++id) {
    splits_at_spaces_ = piece(id).find(word_mark, 1) == std::string::npos;
  }
}

Segmenter::~Segmenter() = default;

#ifdef HEED_SENTENCEPIECE_0_1_96
// This release, which is Ubuntu 22.04's, tells the places of pieces only in a Protobuf message.
std::vector<Segmenter::Segment> Segmenter::split(std::string_view text) const {
  const std::string message = processor_->EncodeAsSerializedProto({text.data(), text.size()});
  if (message.empty() && !text.empty()) refuse("the SentencePiece model cannot split text");
  size_t place = 0;
  const auto number = [&] {
    size_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(message.at(place++));
      value |= size_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
  };
  // A tag is 8 times its field, plus 2 if a length follows. The message has a text (1) and its pieces (2). Each of
  // those has a piece (1), an id (2), a surface (3), a begin (4) and an end (5).
  std::vector<Segment> segments;
  while (place < message.size()) {
    const size_t tag = number();
    const size_t value = number();
    if (tag == 2 * 8 + 2) segments.emplace_back();
    if (tag == 1 * 8 + 2 && !segments.empty()) segments.back().piece = message.substr(place, value);
    if (tag == 4 * 8) segments.back().begin = value;
    if (tag == 5 * 8) segments.back().end = value;
    if (tag == 1 * 8 + 2 || tag == 3 * 8 + 2) place += value;
  }
  return segments;
}
#else
std::vector<Segmenter::Segment> Segmenter::split(std::string_view text) const {
  sentencepiece::ImmutableSentencePieceText result;
  if (const auto status = processor_->Encode(text, result.mutable_proto()); !status.ok()) {
    refuse("the SentencePiece model cannot split text: {}", status.message());
  }
  std::vector<Segment> segments;
  segments.reserve(result.pieces_size());
  for (const auto& found : result.pieces()) segments.push_back({found.piece(), found.begin(), found.end()});
  return segments;
}
#endif

std::optional<float> Segmenter::score(std::string_view piece) const {
  const int id = processor_->PieceToId({piece.data(), piece.size()});
  return kind(id) == PieceKind::text ? std::optional(processor_->GetScore(id)) : std::nullopt;
}

bool Segmenter::has(std::string_view piece) const {
  return processor_->IdToPiece(processor_->PieceToId({piece.data(), piece.size()})) == piece;
}

int Segmenter::size() const { return processor_->GetPieceSize(); }

const std::string& Segmenter::piece(int id) const { return processor_->IdToPiece(id); }

PieceKind Segmenter::kind(int id) const {
  if (processor_->IsUnknown(id) || processor_->IsControl(id) || processor_->IsUnused(id)) return PieceKind::special;
  return processor_->IsByte(id) ? PieceKind::byte : PieceKind::text;
}

int Segmenter::unknown() const {
  int id = 0;
  while (!processor_->IsUnknown(id)) ++id;  // A model with none does not load.
  return id;
}

int Segmenter::start() const { return processor_->bos_id(); }

int Segmenter::end() const { return processor_->eos_id(); }

}  // namespace heed
