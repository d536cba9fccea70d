// Reads MarianMT, which is the family of the OPUS-MT models: post-norm Transformers that start decoding from <pad>.

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "interop/foreign_vocabulary.hpp"
#include "interop/importers/bart_layers.hpp"
#include "interop/importers/registry.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

constexpr const char* encoder_positions = "model.encoder.embed_positions.weight";
constexpr const char* decoder_positions = "model.decoder.embed_positions.weight";

TensorNames marian_names(Tying tying, const VocabularyShape& vocabulary) {
  using enum TensorName::Take;
  using Tensors = std::vector<std::string>;
  const std::string shared = "model.shared.weight";
  const std::string source = "model.encoder.embed_tokens.weight";
  const std::string target = "model.decoder.embed_tokens.weight";
  const std::string output = "lm_head.weight";
  // Copies of a tied table may be absent, or stale, so the original comes first.
  const bool is_tied = tying != Tying::none;
  // Marian itself has no row for <pad>, so it must take no share of the softmax.
  const auto rule_out_pad = [vocabulary](std::vector<float>& bias) {
    if (vocabulary.start != vocabulary.end) bias[vocabulary.start] = -100;
  };
  TensorNames names{
      .rows =
          {
              {"embedding", {shared, source, target, output}, first_present},
              {"source_embedding", is_tied ? Tensors{shared, source} : Tensors{source, shared}, first_present},
              {"target_embedding", is_tied ? Tensors{shared, target, output} : Tensors{target, shared}, first_present},
              {"output.weight", {output}},
              {"output.bias", {"final_logits_bias"}, row_or_zeros, 0, rule_out_pad},
              {"encoder.positions", {encoder_positions}},
              {"decoder.positions", {decoder_positions}},
          },
      .spare = {shared, source, target, output, encoder_positions, decoder_positions}};
  add_bart_layers(names);
  return names;
}

ModelConfig read_architecture(const ForeignSettings& settings, bool has_one_table) {
  ModelConfig model = read_bart_sizes(settings, "gelu");
  model.scale_embeddings = settings.flag("scale_embedding", false);
  model.tie_embeddings = has_one_table ? Tying::all : Tying::target;
  if (!settings.flag("tie_word_embeddings", true)) model.tie_embeddings = Tying::none;
  model.positions = "sinusoidal";
  model.norm = NormPlace::post;
  return model;
}

// A model with several target languages has a tag for each, such as ">>deu<<".
LanguageMarks marks_in(const std::vector<std::string>& pieces, const std::string& source) {
  std::vector<std::string> own;
  for (const std::string& piece : pieces) {
    if (piece.size() > 4 && piece.starts_with(">>") && piece.ends_with("<<"))
      own.push_back(piece.substr(2, piece.size() - 4));
  }
  if (own.size() < 2) return {};
  LanguageMarks marks{.is_optional = true};
  const std::vector<std::string> codes = short_codes(own);
  for (size_t index = 0; index < own.size(); ++index) {
    // A source such as "roa" or "mul" stands for many languages.
    marks.prefixes.push_back(
        {{is_language(source) ? language_tag(source) : "", codes[index]}, ">>" + own[index] + "<< "});
  }
  return marks;
}

Tokenizers read_marian_tokenizers(const ForeignFolder& folder, const ForeignSettings& tokenizer, bool is_shared) {
  const bool is_separate = tokenizer.flag("separate_vocabs", false);
  TokenizerParts parts;
  parts.source_model = folder.read("source.spm");
  parts.target_model = folder.read("target.spm");
  const int source_size = folder.settings.count("vocab_size");
  const int target_size = is_shared ? source_size : folder.settings.count("decoder_vocab_size", source_size);
  parts.source_vocabulary = read_piece_ids(folder, "vocab.json", source_size);
  if (is_separate || target_size != source_size) {
    parts.target_vocabulary = read_piece_ids(folder, is_separate ? "target_vocab.json" : "vocab.json", target_size);
  }
  check_coverage(folder, "source.spm", parts.source_vocabulary);
  check_coverage(folder, "target.spm",
                 parts.target_vocabulary.empty() ? parts.source_vocabulary : parts.target_vocabulary);
  parts.languages = marks_in(parts.source_vocabulary, tokenizer.text("source_lang", ""));
  return Tokenizers(std::move(parts));
}

void check_special_ids(const ForeignSettings& settings, const VocabularyShape& vocabulary) {
  if (settings.count("eos_token_id", vocabulary.end) != vocabulary.end) {
    refuse("{}: eos_token_id is not the id of </s>, which is {}", settings.file(), vocabulary.end);
  }
  if (settings.count("decoder_start_token_id", vocabulary.start) != vocabulary.start) {
    refuse(
        "{}: decoder_start_token_id is not the id of <pad>. Only models that start from <pad>, as OPUS-MT's do, can "
        "be imported",
        settings.file());
  }
}

bool is_sinusoidal(const ForeignTensor& table, int dim) {
  std::vector<float> stored;
  table.append_to(stored);
  return std::ranges::equal(stored, sinusoidal_positions(0, static_cast<int>(table.shape.front()), dim),
                            [](float left, float right) { return std::abs(left - right) < 1e-5F; });
}

// The model runs on its stored table. One that differs from the formula, if only through rounding to 16 bits, is kept.
void keep_stored_positions(const ForeignWeights& weights, ModelConfig& model) {
  for (const char* name : {encoder_positions, decoder_positions}) {
    const auto table = weights.tensors.find(name);
    if (table == weights.tensors.end()) continue;
    const Shape& shape = table->second.shape;
    if (shape.size() != 2 || shape[0] < 1 || shape[0] > 65536 || shape[1] != model.dim) {
      refuse("{} has the shape {}, which is no position table for this model", name, shape_text(shape));
    }
    if (is_sinusoidal(table->second, model.dim)) continue;
    model.positions = "learned";
    model.max_positions = static_cast<int>(shape[0]);
  }
}

}  // namespace

ForeignModel read_marian(const ForeignFolder& folder) {
  const ForeignSettings& settings = folder.settings;
  const ForeignSettings tokenizer(folder.path, "tokenizer_config.json", ForeignSettings::Need::optional);
  const bool is_shared = settings.flag("share_encoder_decoder_embeddings", true);
  const Tokenizers tokenizers = read_marian_tokenizers(folder, tokenizer, is_shared);
  check_special_ids(settings, tokenizers.shape());

  Config config;
  config.data.languages = {tokenizer.text("source_lang", ""), tokenizer.text("target_lang", "")};
  config.model = read_architecture(settings, is_shared && tokenizers.share_vocabulary());
  config.decoding.beam = folder.generation_count("num_beams", config.decoding.beam);
  // The sinusoids can be computed only for a sound width.
  folder.check(config);
  keep_stored_positions(folder.weights, config.model);
  return {config, tokenizers, marian_names(config.model.tie_embeddings, tokenizers.shape())};
}

}  // namespace heed
