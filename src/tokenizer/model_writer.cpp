#include "tokenizer/model_writer.hpp"

#include <cstdint>

namespace heed {
namespace {

std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}

// A field starts with its number times eight, plus 0 for a whole number, 2 for bytes or 5 for a float.
std::string number_field(uint64_t field, uint64_t value) { return varint(8 * field) + varint(value); }
std::string bytes_field(uint64_t field, std::string_view bytes) {
  return (varint(8 * field + 2) + varint(bytes.size())).append(bytes);
}
std::string float_field(uint64_t field, float value) {
  return varint(8 * field + 5).append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

std::string stored_piece(std::string_view piece, float score, StoredPieceType type) {
  return bytes_field(1, bytes_field(1, piece) + float_field(2, score) + number_field(3, static_cast<uint64_t>(type)));
}

std::string stored_settings(StoredModelType type, bool byte_fallback, std::string_view character_map) {
  const std::string trainer_spec =
      number_field(3, static_cast<uint64_t>(type)) + number_field(35, byte_fallback ? 1 : 0);
  return bytes_field(2, trainer_spec) + bytes_field(3, bytes_field(2, character_map));
}

}  // namespace heed
