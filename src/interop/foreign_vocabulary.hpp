#pragma once

#include <string>
#include <vector>

#include "interop/foreign_folder.hpp"

namespace heed {

/// Holds a foreign model's pieces by their ids. A row of the embeddings that has no piece gets an empty one.
struct ForeignVocabulary {
  /// This is a SentencePiece model, whose own ids do not matter.
  std::string model;
  std::vector<std::string> pieces;
  /// tokenizer.json marks these as special, which means that text is never split into them.
  std::vector<int> special;

  /// Refuses a folder whose tokenizer lacks the piece.
  int id_of(std::string_view piece, const ForeignFolder& folder) const;
};

/// Reads a file such as vocab.json, which maps each piece to its id, for a model of `size` rows.
std::vector<std::string> read_piece_ids(const ForeignFolder& folder, const char* name, int size);

/// Lists the pieces of a SentencePiece model by its own ids.
std::vector<std::string> pieces_of(const ForeignFolder& folder, const char* name);

/// Reads tokenizer.json. The folder's SentencePiece model `model_name` splits the text, and if there is none, an equal
/// one is built.
ForeignVocabulary read_tokenizer_json(const ForeignFolder& folder, const char* model_name, int size);

/// Gives the pieces one entry for each of the model's rows, and refuses a tokenizer of another size.
void fit_to_rows(const ForeignFolder& folder, const char* name, std::vector<std::string>& pieces, int size);

/// Counts the pieces of the SentencePiece model `name` that have no id, and refuses if the two do not belong together.
void check_coverage(const ForeignFolder& folder, const char* name, const std::vector<std::string>& pieces);

}  // namespace heed
