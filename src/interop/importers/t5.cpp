// Reads T5, T5 v1.1, Flan-T5, mT5 and MADLAD-400: pre-norm Transformers with RMS norms, relative positions and no
// biases.

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/error.hpp"
#include "interop/foreign_vocabulary.hpp"
#include "interop/importers/registry.hpp"
#include "nn/relative_positions.hpp"

namespace heed {
namespace {

constexpr const char* t5_pieces_file = "spiece.model";
constexpr const char* t5_output = "lm_head.weight";

std::vector<std::string> t5_tables() {
  return {"shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"};
}

TensorNames t5_names(bool is_gated) {
  using enum TensorName::Take;
  const std::string self = "*.block.*.layer.0.";
  const std::string cross = "*.block.*.layer.1.";
  TensorNames names{
      .rows =
          {
              {"embedding", t5_tables(), first_present},
              {"output.weight", {t5_output}},
              {"output.bias", {}, zeros},
              {"*.layers.*.*.*.bias", {}, zeros},
              {"*.positions", {"*.block.0.layer.0.SelfAttention.relative_attention_bias.weight"}},
              {"*.final_norm.gain", {"*.final_layer_norm.weight"}},
              {"*.layers.*.self.qkv.weight",
               {self + "SelfAttention.q.weight", self + "SelfAttention.k.weight", self + "SelfAttention.v.weight"}},
              {"*.layers.*.self.out.weight", {self + "SelfAttention.o.weight"}},
              {"*.layers.*.self_norm.gain", {self + "layer_norm.weight"}},
              {"*.layers.*.cross.query.weight", {cross + "EncDecAttention.q.weight"}},
              {"*.layers.*.cross.kv.weight", {cross + "EncDecAttention.k.weight", cross + "EncDecAttention.v.weight"}},
              {"*.layers.*.cross.out.weight", {cross + "EncDecAttention.o.weight"}},
              {"*.layers.*.cross_norm.gain", {cross + "layer_norm.weight"}},
          },
      // The first T5 models have a table for cross-attention, which nothing reads.
      .spare = {t5_output, "decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight"}};
  for (const std::string& table : t5_tables()) names.spare.insert(table);
  for (const auto& [ours, theirs] :
       {std::pair<std::string, std::string>{"encoder.layers.*.", "encoder.block.*.layer.1."},
        {"decoder.layers.*.", "decoder.block.*.layer.2."}}) {
    names.rows.push_back({ours + "ffn.gate.weight", {theirs + "DenseReluDense.wi_0.weight"}});
    names.rows.push_back(
        {ours + "ffn.in.weight", {theirs + (is_gated ? "DenseReluDense.wi_1.weight" : "DenseReluDense.wi.weight")}});
    names.rows.push_back({ours + "ffn.out.weight", {theirs + "DenseReluDense.wo.weight"}});
    names.rows.push_back({ours + "ffn_norm.gain", {theirs + "layer_norm.weight"}});
  }
  return names;
}

std::string t5_activation(const ForeignSettings& settings, bool is_mt5) {
  std::string name = settings.text("feed_forward_proj", is_mt5 ? "gated-gelu" : "relu");
  if (name == "relu" || name == "gelu") return name;
  if (name == "gated-gelu") return "geglu_tanh";
  if (name == "gated-silu") return "swiglu";
  refuse("{}: feed_forward_proj is {}, and heed has only relu, gelu, gated-gelu and gated-silu", settings.file(), name);
}

ModelConfig t5_architecture(const ForeignFolder& folder) {
  const ForeignSettings& settings = folder.settings;
  for (const auto& [key, only] : {std::pair{"relative_attention_num_buckets", RelativePositions::buckets},
                                  {"relative_attention_max_distance", RelativePositions::max_distance}}) {
    if (settings.count(key, only) != only)
      refuse("{}: {} is {}, and heed has only {}", settings.file(), key, settings.count(key), only);
  }
  const bool is_mt5 = settings.text("model_type", "") == "mt5";
  ModelConfig model{.dim = settings.count("d_model"),
                    .scale_embeddings = false,
                    .positions = "relative",
                    .norm_type = "rms",
                    .norm_epsilon = static_cast<float>(settings.number("layer_norm_epsilon", 1e-6))};
  model.scale_outputs = !is_mt5 && settings.flag("scale_decoder_outputs", settings.flag("tie_word_embeddings", true));
  // Newer folders say that the tables are tied even where they differ.
  const ForeignTensor* input = folder.first_present(t5_tables());
  const ForeignTensor* output = folder.first_present({t5_output});
  if (input != nullptr && output != nullptr && !output->is_copy_of(*input)) model.tie_embeddings = Tying::inputs;
  if (output == nullptr && !settings.flag("tie_word_embeddings", true)) model.tie_embeddings = Tying::inputs;

  const StackConfig stack{.layers = settings.count("num_layers"),
                          .heads = settings.count("num_heads"),
                          .ffn_dim = settings.count("d_ff"),
                          .activation = t5_activation(settings, is_mt5),
                          .self_attention = {{"dot"}},
                          .head_dim = settings.count("d_kv", 64)};
  model.encoder = {stack};
  model.decoder = {stack};
  model.decoder.layers = settings.count("num_decoder_layers", stack.layers);
  model.decoder.attention.score = "dot";
  return model;
}

// T5 lists its prompts as tasks, such as "translation_en_to_de".
void read_tasks(const ForeignSettings& settings, LanguageMarks& marks, SearchConfig& search) {
  const Json tasks = settings.has("task_specific_params") ? settings.values()["task_specific_params"] : Json::object();
  constexpr std::string_view lead = "translation_";
  for (const auto& [name, task] : tasks.items()) {
    const size_t to = name.find("_to_", lead.size());
    if (!name.starts_with(lead) || to == std::string::npos || !task.is_object()) continue;
    if (!task.value("prefix", Json()).is_string()) continue;
    const Languages languages{language_tag(name.substr(lead.size(), to - lead.size())),
                              language_tag(name.substr(to + 4))};
    marks.prefixes.push_back({languages, task["prefix"]});
    if (task.value("num_beams", Json()).is_number_unsigned()) search.beam = task["num_beams"];
  }
}

// MADLAD has a piece for each target language, such as "<2de>", and a few for other tasks, such as "<2translate>".
void read_target_tags(TokenizerParts& parts) {
  std::vector<std::string> own;
  for (const std::string& piece : parts.source_vocabulary) {
    if (piece.size() < 5 || !piece.starts_with("<2") || !piece.ends_with('>')) continue;
    parts.tags.push_back(piece);
    if (piece.find_first_of("_->", 2) <= 5) own.push_back(piece.substr(2, piece.size() - 3));
  }
  if (own.empty()) return;
  parts.languages.prefixes.clear();
  const std::vector<std::string> codes = short_codes(own);
  for (size_t index = 0; index < own.size(); ++index)
    parts.languages.prefixes.push_back({{"", codes[index]}, "<2" + own[index] + "> "});
}

TokenizerParts t5_vocabulary(const ForeignFolder& folder) {
  const int size = folder.settings.count("vocab_size");
  ForeignVocabulary vocabulary;
  if (folder.has("tokenizer.json")) {
    vocabulary = read_tokenizer_json(folder, t5_pieces_file, size);
  } else {
    vocabulary = {folder.read(t5_pieces_file), pieces_of(folder, t5_pieces_file)};
    fit_to_rows(folder, t5_pieces_file, vocabulary.pieces, size);
  }
  std::vector<std::string>& pieces = vocabulary.pieces;
  // These stand for gaps in pretraining, and are no text.
  for (std::string& piece : pieces) {
    if (piece.find("<extra_id_") != std::string::npos) piece.clear();
  }
  const SpecialIds special{vocabulary.id_of("<unk>", folder), folder.generation_count("decoder_start_token_id", 0),
                           vocabulary.id_of("</s>", folder)};
  if (folder.settings.count("eos_token_id", special.end) != special.end) {
    refuse("{}: eos_token_id is not the id of </s>, which is {}", folder.settings.file(), special.end);
  }
  TokenizerParts parts{
      .source_model = std::move(vocabulary.model), .source_vocabulary = std::move(pieces), .special_ids = {special}};
  for (const int id : vocabulary.special) {
    const std::string& piece = parts.source_vocabulary[id];
    if (!piece.empty() && !piece.starts_with("<2")) parts.tags.push_back(piece);
  }
  return parts;
}

}  // namespace

ForeignModel read_t5(const ForeignFolder& folder) {
  Config config{.model = t5_architecture(folder)};
  TokenizerParts parts = t5_vocabulary(folder);
  config.decoding.beam = folder.generation_count("num_beams", config.decoding.beam);
  read_tasks(folder.settings, parts.languages, config.decoding);
  read_target_tags(parts);
  const std::string& activation = config.model.encoder.activation;
  return {config, Tokenizers(std::move(parts)), t5_names(activation != "relu" && activation != "gelu")};
}

}  // namespace heed
