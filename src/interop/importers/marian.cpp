// Reads MarianMT, which is the family of the OPUS-MT models: post-norm Transformers that start decoding from <pad>.

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "interop/importers/registry.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

constexpr const char* encoder_positions = "model.encoder.embed_positions.weight";
constexpr const char* decoder_positions = "model.decoder.embed_positions.weight";

TensorNames marian_names(Tying tying) {
  using enum TensorName::Take;
  using Tensors = std::vector<std::string>;
  const std::string shared = "model.shared.weight";
  const std::string source = "model.encoder.embed_tokens.weight";
  const std::string target = "model.decoder.embed_tokens.weight";
  const std::string output = "lm_head.weight";
  const std::string layer = "model.*.layers.*.";
  // Copies of a tied table may be absent, or stale, so the original comes first.
  const bool is_tied = tying != Tying::none;
  return {
      .rows =
          {
              {"embedding", {shared, source, target, output}, first_present},
              {"source_embedding", is_tied ? Tensors{shared, source} : Tensors{source, shared}, first_present},
              {"target_embedding", is_tied ? Tensors{shared, target, output} : Tensors{target, shared}, first_present},
              {"output.weight", {output}},
              {"output.bias", {"final_logits_bias"}, row_or_zeros},
              {"encoder.positions", {encoder_positions}},
              {"decoder.positions", {decoder_positions}},
              {"*.layers.*.self.qkv.*",
               {layer + "self_attn.q_proj.*", layer + "self_attn.k_proj.*", layer + "self_attn.v_proj.*"}},
              {"*.layers.*.self.out.*", {layer + "self_attn.out_proj.*"}},
              {"*.layers.*.self_norm.gain", {layer + "self_attn_layer_norm.weight"}},
              {"*.layers.*.self_norm.bias", {layer + "self_attn_layer_norm.bias"}},
              {"*.layers.*.cross.query.*", {layer + "encoder_attn.q_proj.*"}},
              {"*.layers.*.cross.kv.*", {layer + "encoder_attn.k_proj.*", layer + "encoder_attn.v_proj.*"}},
              {"*.layers.*.cross.out.*", {layer + "encoder_attn.out_proj.*"}},
              {"*.layers.*.cross_norm.gain", {layer + "encoder_attn_layer_norm.weight"}},
              {"*.layers.*.cross_norm.bias", {layer + "encoder_attn_layer_norm.bias"}},
              {"*.layers.*.ffn.in.*", {layer + "fc1.*"}},
              {"*.layers.*.ffn.out.*", {layer + "fc2.*"}},
              {"*.layers.*.ffn_norm.gain", {layer + "final_layer_norm.weight"}},
              {"*.layers.*.ffn_norm.bias", {layer + "final_layer_norm.bias"}},
          },
      .spare = {shared, source, target, output, encoder_positions, decoder_positions}};
}

std::string read_activation(const ForeignSettings& settings) {
  const std::string name = settings.text("activation_function", "gelu");
  if (name == "relu") return "relu";
  if (name == "gelu") return "gelu";
  if (name == "swish" || name == "silu") return "swish";
  refuse("{}: activation_function is {}, and heed has only relu, gelu and swish", settings.file(), name);
}

void read_stack(const ForeignSettings& settings, const std::string& side, StackConfig& stack) {
  stack.layers = settings.count(side + "_layers");
  stack.heads = settings.count(side + "_attention_heads");
  stack.ffn_dim = settings.count(side + "_ffn_dim");
  stack.activation = read_activation(settings);
}

ModelConfig read_architecture(const ForeignSettings& settings, bool has_one_table) {
  ModelConfig model;
  model.dim = settings.count("d_model");
  model.scale_embeddings = settings.flag("scale_embedding", false);
  model.tie_embeddings = has_one_table ? Tying::all : Tying::target;
  if (!settings.flag("tie_word_embeddings", true)) model.tie_embeddings = Tying::none;
  model.positions = "sinusoidal";
  model.norm = NormPlace::post;
  model.norm_epsilon = 1e-5F;
  read_stack(settings, "encoder", model.encoder);
  read_stack(settings, "decoder", model.decoder);
  return model;
}

// An id that the file skips keeps an empty piece, which is never generated.
std::vector<std::string> read_vocabulary(const Path& folder, const char* name, int size) {
  const ForeignSettings ids(folder, name, ForeignSettings::Need::required);
  std::vector<std::string> pieces(size);
  for (auto entry = ids.values().begin(); entry != ids.values().end(); ++entry) {
    if (!entry->is_number_unsigned() || entry->get<uint64_t>() >= pieces.size()) {
      refuse("{} gives {} the id {}, and config.json has room for {} pieces", ids.file(), json_string(entry.key()),
             json_excerpt(*entry), size);
    }
    std::string& piece = pieces[entry->get<size_t>()];
    if (!piece.empty()) refuse("{} gives the id {} to two pieces", ids.file(), json_excerpt(*entry));
    piece = entry.key();
  }
  for (const char* special : {"</s>", "<unk>"}) {
    if (!ids.has(special)) refuse("{} lacks {}", ids.file(), special);
  }
  return pieces;
}

Tokenizers read_marian_tokenizers(const ForeignFolder& folder, bool is_separate, bool is_shared) {
  TokenizerParts parts;
  parts.source_model = folder.read("source.spm");
  parts.target_model = folder.read("target.spm");
  const int source_size = folder.settings.count("vocab_size");
  const int target_size = is_shared ? source_size : folder.settings.count("decoder_vocab_size", source_size);
  parts.source_vocabulary = read_vocabulary(folder.path, "vocab.json", source_size);
  if (is_separate || target_size != source_size) {
    parts.target_vocabulary =
        read_vocabulary(folder.path, is_separate ? "target_vocab.json" : "vocab.json", target_size);
  }
  try {
    return Tokenizers(std::move(parts));
  } catch (const InputError& error) {
    refuse("{}: source.spm or target.spm cannot be used: {}", folder.path.string(), error.what());
  }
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
  const ForeignSettings generation(folder.path, "generation_config.json", ForeignSettings::Need::optional);
  const bool is_shared = settings.flag("share_encoder_decoder_embeddings", true);
  const Tokenizers tokenizers = read_marian_tokenizers(folder, tokenizer.flag("separate_vocabs", false), is_shared);
  check_special_ids(settings, tokenizers.shape());

  Config config;
  config.data.languages = {tokenizer.text("source_lang", ""), tokenizer.text("target_lang", "")};
  config.model = read_architecture(settings, is_shared && tokenizers.share_vocabulary());
  config.decoding.beam = generation.count("num_beams", settings.count("num_beams", config.decoding.beam));
  // The sinusoids can be computed only for a sound width.
  folder.check(config);
  keep_stored_positions(folder.weights, config.model);
  return {config, tokenizers, marian_names(config.model.tie_embeddings)};
}

}  // namespace heed
