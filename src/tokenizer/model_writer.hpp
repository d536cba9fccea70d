#pragma once

#include <string>
#include <string_view>

// These write parts of a SentencePiece model, which is a protocol buffer. Such parts are joined by putting their bytes
// end to end, so a piece can be appended to any model. The library has no call for that.
namespace heed {

/// The numbers are those of sentencepiece_model.proto.
enum class StoredPieceType { normal = 1, unknown = 2, control = 3, user_defined = 4, byte = 6 };
enum class StoredModelType { unigram = 1, bpe = 2 };

std::string stored_piece(std::string_view piece, float score, StoredPieceType type);

/// `character_map` is SentencePiece's compiled table for normalising text, and may be empty.
std::string stored_settings(StoredModelType type, bool byte_fallback, std::string_view character_map);

}  // namespace heed
