#include "interop/import.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/model_folder.hpp"
#include "interop/marian_folder.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

using Names = std::vector<std::string>;

constexpr const char* shared_table = "model.shared.weight";
constexpr const char* encoder_table = "model.encoder.embed_tokens.weight";
constexpr const char* decoder_table = "model.decoder.embed_tokens.weight";
constexpr const char* output_table = "lm_head.weight";
constexpr const char* encoder_positions = "model.encoder.embed_positions.weight";
constexpr const char* decoder_positions = "model.decoder.embed_positions.weight";

// The tensors that, one below the other, make a layer's parameter such as "decoder.layers.0.cross.kv.bias".
Names layer_sources(const std::string& name) {
  static const std::map<std::string, Names> modules{
      {"self.qkv", {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"}},
      {"self.out", {"self_attn.out_proj"}},
      {"self_norm", {"self_attn_layer_norm"}},
      {"cross.query", {"encoder_attn.q_proj"}},
      {"cross.kv", {"encoder_attn.k_proj", "encoder_attn.v_proj"}},
      {"cross.out", {"encoder_attn.out_proj"}},
      {"cross_norm", {"encoder_attn_layer_norm"}},
      {"ffn.in", {"fc1"}},
      {"ffn.out", {"fc2"}},
      {"ffn_norm", {"final_layer_norm"}}};
  const size_t module_start = name.find('.', std::string_view("encoder.layers.").size()) + 1;
  Names sources = modules.at(name.substr(module_start, name.rfind('.') - module_start));
  for (std::string& source : sources) {
    source =
        fmt::format("model.{}{}.{}", name.substr(0, module_start), source, name.ends_with(".bias") ? "bias" : "weight");
  }
  return sources;
}

// Serves one parameter at a time, on one thread.
class MarianWeights final : public WeightSource {
 public:
  MarianWeights(const ForeignWeights& weights, Tying tying, Path folder)
      : tensors_(weights.tensors), tying_(tying), folder_(std::move(folder)) {}

  std::span<const float> read(const ParameterInfo& parameter) override {
    const Names sources = sources_of(parameter.name);
    const bool is_vector = parameter.kind == ParameterKind::vector;
    const int64_t share = (is_vector ? parameter.cols : parameter.rows) / std::ssize(sources);
    Shape shape = is_vector ? Shape{share} : Shape{share, parameter.cols};
    if (parameter.name == "output.bias") shape = {1, share};
    values_.clear();
    for (const std::string& source : sources) append(source, shape);
    return values_;
  }

  // A tensor left over would be a part of the model that heed drops.
  void check_complete(const ParameterTable& table) {
    for (const ParameterInfo& parameter : table.entries()) read(parameter);
    used_.insert({shared_table, encoder_table, decoder_table, output_table, encoder_positions, decoder_positions});
    for (const auto& [name, tensor] : tensors_) {
      if (used_.contains(name)) continue;
      refuse("{}: the weights have {}, which is no part of the MarianMT model in config.json", folder_.string(), name);
    }
  }

 private:
  // Copies of a tied table may be absent, or stale, so the original comes first.
  Names sources_of(const std::string& name) const {
    const bool is_tied = tying_ != Tying::none;
    if (name == "embedding") return first_present({shared_table, encoder_table, decoder_table, output_table});
    if (name == "source_embedding" && is_tied) return first_present({shared_table, encoder_table});
    if (name == "target_embedding" && is_tied) return first_present({shared_table, decoder_table, output_table});
    if (name == "source_embedding") return first_present({encoder_table, shared_table});
    if (name == "target_embedding") return first_present({decoder_table, shared_table});
    if (name == "output.weight") return {output_table};
    if (name == "output.bias") return {"final_logits_bias"};
    if (name == "encoder.positions") return {encoder_positions};
    if (name == "decoder.positions") return {decoder_positions};
    return layer_sources(name);
  }

  Names first_present(const Names& names) const {
    const auto found = std::ranges::find_if(names, [&](const std::string& name) { return tensors_.contains(name); });
    return {found == names.end() ? names.front() : *found};
  }

  void append(const std::string& name, const Shape& shape) {
    const auto tensor = tensors_.find(name);
    if (tensor == tensors_.end() && name == "final_logits_bias") return values_.resize(element_count(shape));
    if (tensor == tensors_.end()) refuse("{}: the weights lack {}", folder_.string(), name);
    if (tensor->second.shape != shape) {
      refuse("{}: {} has the shape {}, and config.json asks for {}", folder_.string(), name,
             shape_text(tensor->second.shape), shape_text(shape));
    }
    tensor->second.append_to(values_);
    if (!all_finite(values_)) refuse("{}: {} holds values that are not finite", folder_.string(), name);
    used_.insert(name);
  }

  const std::map<std::string, ForeignTensor>& tensors_;
  Tying tying_;
  Path folder_;
  std::set<std::string> used_;
  std::vector<float> values_;
};

bool is_sinusoidal(const ForeignTensor& table, int dim) {
  std::vector<float> stored;
  table.append_to(stored);
  return std::ranges::equal(stored, sinusoidal_positions(0, static_cast<int>(table.shape.front()), dim),
                            [](float left, float right) { return std::abs(left - right) < 1e-5F; });
}

// A stored table that is not the formula's, if only through rounding to 16 bits, is what the model runs on.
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

void import_marian(const Path& folder, const Path& out, bool overwrite) {
  MarianFolder marian = read_marian_folder(folder);
  ModelConfig& model = marian.config.model;
  keep_stored_positions(marian.weights, model);
  const ParameterTable table = parameters_of(model, marian.tokenizers.shape());
  MarianWeights weights(marian.weights, model.tie_embeddings, folder);
  weights.check_complete(table);

  const ModelFolderWriter writer(out);
  if (writer.holds_run() && !overwrite) {
    refuse("{} already holds a model: add --overwrite to replace it, or choose another --out", out.string());
  }
  writer.start(marian.config, marian.tokenizers);
  writer.save_weights(table, weights, marian.tokenizers);
  log::info("Imported a {}+{} layer Transformer with {} parameters into {}", model.encoder.layers, model.decoder.layers,
            table.count(), out.string());
}

}  // namespace heed
