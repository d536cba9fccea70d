// Reads M2M100, NLLB-200, mBART and mBART-50: pre-norm Transformers that mark each sentence with its language's tag.

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "base/error.hpp"
#include "interop/foreign_vocabulary.hpp"
#include "interop/importers/bart_layers.hpp"
#include "interop/importers/fairseq_languages.hpp"
#include "interop/importers/registry.hpp"

namespace heed {
namespace {

constexpr const char* fairseq_pieces_file = "sentencepiece.bpe.model";
/// Positions count from here, after that of the padding token.
constexpr int first_position = 2;

struct TokenizerClass {
  std::string_view name;
  std::string_view languages;
  size_t language_count;
  bool source_tag_last = false;
  bool target_tag_starts = false;
};

constexpr std::array<TokenizerClass, 4> tokenizer_classes{{
    {"M2M100Tokenizer", m2m_100_languages, 100},
    {"NllbTokenizer", nllb_languages, 202},
    {"MBart50Tokenizer", mbart_languages, 52},
    {"MBartTokenizer", mbart_languages, 25, true, true},
}};

const TokenizerClass& class_of(const ForeignSettings& settings, const ForeignSettings& tokenizer, const char* usual) {
  const ForeignSettings& naming = tokenizer.has("tokenizer_class") ? tokenizer : settings;
  const std::string name = naming.text("tokenizer_class", usual);
  for (const TokenizerClass& known : tokenizer_classes) {
    if (name == known.name || name == std::string(known.name) + "Fast") return known;
  }
  refuse("{}: tokenizer_class is {}, and heed reads only those of M2M100, NLLB, mBART and mBART-50", naming.file(),
         name);
}

[[noreturn]] void refuse_class(const ForeignFolder& folder, const TokenizerClass& kind) {
  refuse(
      "{}: the weights have more languages than the {} of {}. Download the model's own tokenizer_config.json, which "
      "names its tokenizer",
      folder.path.string(), kind.language_count, kind.name);
}

/// M2M100 wraps its codes, as in "__de__".
std::string own_code(const std::string& tag) {
  return tag.size() > 4 && tag.starts_with("__") ? tag.substr(2, tag.size() - 4) : tag;
}

ForeignVocabulary with_listed_tags(const ForeignFolder& folder, const TokenizerClass& kind, int size) {
  const bool is_m2m = kind.languages == m2m_100_languages;
  ForeignVocabulary vocabulary{folder.read(fairseq_pieces_file)};
  std::vector<std::string>& pieces = vocabulary.pieces;
  if (is_m2m) {
    if (!folder.has("vocab.json"))
      refuse("{} has no vocab.json, which M2M100 needs; if it is NLLB, it needs its tokenizer_config.json",
             folder.path.string());
    pieces = read_piece_ids(folder, "vocab.json", size);
    while (pieces.back().empty()) pieces.pop_back();
    check_coverage(folder, fairseq_pieces_file, pieces);
  } else {
    // SentencePiece's <unk>, <s> and </s> give way to four special tokens.
    const std::vector<std::string> own = pieces_of(folder, fairseq_pieces_file);
    pieces = {"<s>", "<pad>", "</s>", "<unk>"};
    pieces.insert(pieces.end(), own.begin() + std::min<ptrdiff_t>(3, std::ssize(own)), own.end());
  }
  std::istringstream codes{std::string(kind.languages)};
  for (std::string code; vocabulary.special.size() < kind.language_count && codes >> code;) {
    vocabulary.special.push_back(static_cast<int>(pieces.size()));
    pieces.push_back(is_m2m ? "__" + code + "__" : code);
  }
  // mBART-50 has this many more languages than mBART, and no published model has as many spare rows.
  constexpr int telling_surplus = 27;
  if (size - std::ssize(pieces) >= telling_surplus) refuse_class(folder, kind);
  fit_to_rows(folder, is_m2m ? "vocab.json" : fairseq_pieces_file, pieces, size);
  return vocabulary;
}

Tokenizers fairseq_tokenizers(const ForeignFolder& folder, const ForeignSettings& tokenizer,
                              const TokenizerClass& kind) {
  if (tokenizer.text("language_codes", "m2m100") != "m2m100") {
    refuse("{}: language_codes is {}, and heed knows only m2m100", tokenizer.file(),
           tokenizer.text("language_codes", ""));
  }
  const int size = folder.settings.count("vocab_size");
  const bool has_list = folder.has("tokenizer.json") && kind.languages != m2m_100_languages;
  ForeignVocabulary vocabulary =
      has_list ? read_tokenizer_json(folder, fairseq_pieces_file, size) : with_listed_tags(folder, kind, size);
  const int end = vocabulary.id_of("</s>", folder);
  const int start = kind.target_tag_starts ? end : folder.generation_count("decoder_start_token_id", end);
  TokenizerParts parts{.source_model = vocabulary.model,
                       .special_ids = {{vocabulary.id_of("<unk>", folder), start, end}}};

  LanguageMarks& marks = parts.languages;
  marks.source_tag_last = kind.source_tag_last || tokenizer.flag("legacy_behaviour", false);
  marks.target_tag_starts = kind.target_tag_starts;
  std::vector<std::string> own;
  for (const int id : vocabulary.special) {
    const std::string& piece = vocabulary.pieces[id];
    parts.tags.push_back(piece);
    if (piece.starts_with('<')) continue;
    own.push_back(own_code(piece));
    marks.tags.push_back({"", piece});
  }
  if (own.empty()) refuse("{}: tokenizer.json has no language tags among its added_tokens", folder.path.string());
  if (!folder.has("tokenizer_config.json") && own.size() > kind.language_count) refuse_class(folder, kind);
  const std::vector<std::string> codes = short_codes(own);
  for (size_t index = 0; index < codes.size(); ++index) marks.tags[index].code = codes[index];
  parts.source_vocabulary = std::move(vocabulary.pieces);
  return Tokenizers(std::move(parts));
}

// Every saved tokenizer names a source, if only by default. It means something only beside a target.
Languages default_languages(const ForeignFolder& folder, const ForeignSettings& tokenizer,
                            const TokenizerParts& parts) {
  const LanguageMarks& marks = parts.languages;
  const size_t id =
      folder.generation_count(marks.target_tag_starts ? "decoder_start_token_id" : "forced_bos_token_id", 0);
  const LanguageTag* target =
      id < parts.source_vocabulary.size() ? marks.find_tag(parts.source_vocabulary[id]) : nullptr;
  if (target == nullptr) return {};
  const LanguageTag* source = marks.find_tag(tokenizer.text("src_lang", ""));
  return {source != nullptr && source != target ? source->code : "", target->code};
}

/// Row p has the sines, and then the cosines, of (p + 2) / 10000^(i / (h - 1)), where h is half of the width.
void write_sinusoids(std::vector<float>& table, size_t dim) {
  const size_t half = dim / 2;
  for (size_t row = 0; row < table.size() / dim; ++row) {
    for (size_t i = 0; i < half; ++i) {
      const double angle = static_cast<double>(row + first_position) /
                           std::pow(10000.0, static_cast<double>(i) / std::max(static_cast<double>(half) - 1, 1.0));
      table[row * dim + i] = static_cast<float>(std::sin(angle));
      table[row * dim + half + i] = static_cast<float>(std::cos(angle));
    }
  }
}

ForeignModel read_fairseq(const ForeignFolder& folder, bool is_mbart) {
  using enum TensorName::Take;
  const ForeignSettings& settings = folder.settings;
  const ForeignSettings tokenizer(folder.path, "tokenizer_config.json", ForeignSettings::Need::optional);
  const Tokenizers tokenizers = fairseq_tokenizers(
      folder, tokenizer, class_of(settings, tokenizer, is_mbart ? "MBartTokenizer" : "M2M100Tokenizer"));

  Config config{.model = read_bart_sizes(settings, is_mbart ? "gelu" : "relu")};
  ModelConfig& model = config.model;
  model.scale_embeddings = settings.flag("scale_embedding", !is_mbart);
  model.tie_embeddings = settings.flag("tie_word_embeddings", true) ? Tying::all : Tying::none;
  model.positions = "learned";
  model.max_positions = settings.count("max_position_embeddings", 1024);
  model.norm_embeddings = is_mbart;
  config.data.languages = default_languages(folder, tokenizer, tokenizers.parts());
  config.decoding.beam = folder.generation_count("num_beams", config.decoding.beam);

  const std::string shared = "model.shared.weight";
  const std::string source = "model.encoder.embed_tokens.weight";
  const std::string target = "model.decoder.embed_tokens.weight";
  const auto sinusoids = [dim = model.dim](std::vector<float>& table) { write_sinusoids(table, dim); };
  TensorNames names{
      .rows =
          {
              {"embedding", {shared, source, target, "lm_head.weight"}, first_present},
              {"source_embedding", {source, shared}, first_present},
              {"target_embedding", {target, shared}, first_present},
              {"output.weight", {"lm_head.weight"}},
              {"output.bias", {"final_logits_bias"}, row_or_zeros},
              is_mbart ? TensorName{"*.positions", {"model.*.embed_positions.weight"}, stacked, first_position}
                       : TensorName{"*.positions", {}, zeros, 0, sinusoids},
              {"*.input_norm.gain", {"model.*.layernorm_embedding.weight"}},
              {"*.input_norm.bias", {"model.*.layernorm_embedding.bias"}},
              {"*.final_norm.gain", {"model.*.layer_norm.weight"}},
              {"*.final_norm.bias", {"model.*.layer_norm.bias"}},
          },
      .spare = {shared, source, target, "lm_head.weight", "model.encoder.embed_positions.weights",
                "model.decoder.embed_positions.weights"}};
  if (!is_mbart) names.spare.insert({"model.encoder.embed_positions.weight", "model.decoder.embed_positions.weight"});
  add_bart_layers(names);
  return {config, tokenizers, names};
}

}  // namespace

ForeignModel read_m2m_100(const ForeignFolder& folder) { return read_fairseq(folder, /*is_mbart=*/false); }

ForeignModel read_mbart(const ForeignFolder& folder) { return read_fairseq(folder, /*is_mbart=*/true); }

}  // namespace heed
