#include "interop/foreign_vocabulary.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <unordered_set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "tokenizer/model_writer.hpp"
#include "tokenizer/segmenter.hpp"

namespace heed {
namespace {

void give_id(std::vector<std::string>& pieces, const std::string& piece, const Json& id, const std::string& file) {
  if (!id.is_number_unsigned() || id.get<uint64_t>() >= pieces.size()) {
    refuse("{} gives {} the id {}, and config.json has room for {} pieces", file, json_string(piece), json_excerpt(id),
           pieces.size());
  }
  std::string& place = pieces[id.get<size_t>()];
  if (!place.empty() && place != piece) refuse("{} gives the id {} to two pieces", file, json_excerpt(id));
  place = piece;
}

std::string from_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  uint32_t bits = 0;
  for (size_t count = 1; count <= text.size() && text[count - 1] != '='; ++count) {
    bits = bits << 6U | (digits.find(text[count - 1]) & 63U);
    if (count % 4 != 1) bytes += static_cast<char>(bits >> (6 * count % 8));
  }
  return bytes;
}

std::string character_map_in(const Json& normalizer) {
  if (!normalizer.is_object()) return {};
  for (const Json& part : normalizer.value("normalizers", Json::array({normalizer}))) {
    if (part.at("type") == "Precompiled") return from_base64(part.at("precompiled_charsmap").get<std::string>());
  }
  return {};
}

/// Reads tokenizer.json, in which a fault of form throws the JSON library's exception.
class TokenizerJson {
 public:
  TokenizerJson(const ForeignSettings& file, int size)
      : root_(file.values()), model_(root_.at("model")), scores_(size) {
    result_.pieces.resize(size);
    const Json& listed = model_.at("vocab");
    is_unigram_ = listed.is_array();
    if (model_.value("type", is_unigram_ ? "Unigram" : "BPE") != (is_unigram_ ? "Unigram" : "BPE")) {
      refuse("{}: the model's type is {}, and heed reads only Unigram and BPE", file.file(),
             json_excerpt(model_["type"]));
    }
    size_t next = 0;
    for (const auto& entry : listed.items()) {
      const Json id = is_unigram_ ? Json(next++) : entry.value();
      give_id(result_.pieces, is_unigram_ ? entry.value().at(0).get<std::string>() : entry.key(), id, file.file());
      // In BPE, a lower id stands for an earlier merge.
      scores_[id.get<size_t>()] = is_unigram_ ? entry.value().at(1).get<float>() : -id.get<float>();
    }
    for (const Json& token : root_.value("added_tokens", Json::array())) {
      give_id(result_.pieces, token.at("content"), token.at("id"), file.file());
      (token.value("special", false) ? result_.special : added_).push_back(token.at("id"));
    }
  }

  ForeignVocabulary with_built_model() {
    const bool byte_fallback = model_.value("byte_fallback", false);
    std::vector<StoredPieceType> types(scores_.size(), StoredPieceType::normal);
    for (const int id : added_) types[id] = StoredPieceType::user_defined;
    for (const int id : result_.special) types[id] = StoredPieceType::control;
    for (size_t id = 0; id < types.size(); ++id) {
      const std::string& piece = result_.pieces[id];
      if (piece == "<unk>") types[id] = StoredPieceType::unknown;
      if (byte_fallback && piece.size() == 6 && piece.starts_with("<0x")) types[id] = StoredPieceType::byte;
      if (!piece.empty()) result_.model += stored_piece(piece, scores_[id], types[id]);
    }
    result_.model += stored_settings(is_unigram_ ? StoredModelType::unigram : StoredModelType::bpe, byte_fallback,
                                     character_map_in(root_.value("normalizer", Json())));
    return std::move(result_);
  }

  ForeignVocabulary with_model(std::string model, std::string_view name) {
    const Segmenter segmenter(model, name);
    for (const int id : added_) {
      if (!segmenter.has(result_.pieces[id]))
        model += stored_piece(result_.pieces[id], 0, StoredPieceType::user_defined);
    }
    result_.model = std::move(model);
    return std::move(result_);
  }

 private:
  const Json& root_;
  const Json& model_;
  bool is_unigram_;
  std::vector<float> scores_;
  /// These tokens were added to the vocabulary as ordinary text.
  std::vector<int> added_;
  ForeignVocabulary result_;
};

}  // namespace

int ForeignVocabulary::id_of(std::string_view piece, const ForeignFolder& folder) const {
  const auto found = std::ranges::find(pieces, piece);
  if (found == pieces.end()) refuse("{}: the tokenizer has no {}", folder.path.string(), piece);
  return static_cast<int>(found - pieces.begin());
}

std::vector<std::string> read_piece_ids(const ForeignFolder& folder, const char* name, int size) {
  const ForeignSettings ids(folder.path, name, ForeignSettings::Need::required);
  std::vector<std::string> pieces(size);
  for (const auto& [piece, id] : ids.values().items()) give_id(pieces, piece, id, ids.file());
  for (const char* special : {"</s>", "<unk>"}) {
    if (!ids.has(special)) refuse("{} lacks {}", ids.file(), special);
  }
  return pieces;
}

std::vector<std::string> pieces_of(const ForeignFolder& folder, const char* name) {
  const Segmenter segmenter(folder.read(name), (folder.path / name).string());
  std::vector<std::string> pieces(segmenter.size());
  for (int id = 0; id < segmenter.size(); ++id) pieces[id] = segmenter.piece(id);
  return pieces;
}

ForeignVocabulary read_tokenizer_json(const ForeignFolder& folder, const char* model_name, int size) {
  const ForeignSettings file(folder.path, "tokenizer.json", ForeignSettings::Need::required);
  try {
    TokenizerJson tokenizer(file, size);
    ForeignVocabulary result = folder.has(model_name)
                                   ? tokenizer.with_model(folder.read(model_name), (folder.path / model_name).string())
                                   : tokenizer.with_built_model();
    const Segmenter checked(result.model, file.file());
    while (!result.pieces.empty() && result.pieces.back().empty()) result.pieces.pop_back();
    fit_to_rows(folder, "tokenizer.json", result.pieces, size);
    if (folder.has(model_name)) check_coverage(folder, model_name, result.pieces);
    return result;
  } catch (const Json::exception& fault) {
    refuse("{} is not laid out as a tokenizer's file is: {}", file.file(), fault.what());
  }
}

void fit_to_rows(const ForeignFolder& folder, const char* name, std::vector<std::string>& pieces, int size) {
  // Tables are padded to round sizes, and have rows for tokens that only pretraining uses.
  constexpr int most_spare_rows = 1000;
  if (std::ssize(pieces) > size || std::ssize(pieces) + most_spare_rows < size) {
    refuse("{} gives {} pieces, and config.json has a vocab_size of {}, so they belong to different models",
           (folder.path / name).string(), pieces.size(), size);
  }
  pieces.resize(size);
}

void check_coverage(const ForeignFolder& folder, const char* name, const std::vector<std::string>& pieces) {
  const std::string file = (folder.path / name).string();
  const Segmenter segmenter(folder.read(name), file);
  const std::unordered_set<std::string_view> known(pieces.begin(), pieces.end());
  int missing = 0;
  for (int id = 0; id < segmenter.size(); ++id) {
    missing += segmenter.kind(id) == PieceKind::text && !known.contains(segmenter.piece(id)) ? 1 : 0;
  }
  // A published vocabulary leaves out the few pieces that never came up in training.
  if (10 * missing > segmenter.size()) {
    refuse(
        "{} of the {} pieces of {} are not in the model's vocabulary, so the two belong to different models. Download "
        "the whole folder again",
        missing, segmenter.size(), file);
  }
  if (missing > 0)
    log::warn("{} of the {} pieces of {} are not in the model's vocabulary, and will be read as unknown", missing,
              segmenter.size(), file);
}

}  // namespace heed
