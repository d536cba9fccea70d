#include "interop/ctranslate2_model.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "interop/ctranslate2_file.hpp"
#include "models/shape.hpp"
#include "nn/relative_positions.hpp"

namespace heed {
namespace {

// CTranslate2 cuts its input at this many tokens by default, and fails past the end of the table.
constexpr int exported_positions = 1024;
// This is out of any search's reach, yet finite in float16.
constexpr float banned_bias = -30000;

int8_t activation_number(const std::string& activation) {
  static const std::map<std::string, int8_t> numbers{{"relu", 0}, {"swish", 2}, {"swiglu", 2},
                                                     {"gelu", 3}, {"geglu", 3}, {"geglu_tanh", 1}};
  expect(numbers.contains(activation), "each exportable activation has CTranslate2's number");
  return numbers.at(activation);
}

// Names the model's weights as CTranslate2 does.
class TransformerExport {
 public:
  explicit TransformerExport(const SavedModel& saved)
      : model_(saved.config.model),
        vocabulary_(saved.tokenizers.shape()),
        table_(parameters_of(model_, vocabulary_)),
        weights_(*saved.weights) {
    // A target's tag is forced on CTranslate2 as a prefix, whose score counts.
    for (const LanguageTag& tag : saved.tokenizers.parts().languages.tags) {
      std::erase(banned_, saved.tokenizers.target().tag(tag.piece));
    }
    add_embeddings();
    if (model_.scale_outputs) file_.add_float("decoder/scale_outputs", 1 / std::sqrt(static_cast<float>(model_.dim)));
    add_stack("encoder", model_.encoder);
    add_stack("decoder", model_.decoder);
    file_.add_int8("decoder/start_from_zero_embedding", vocabulary_.start == VocabularyShape::zero_start ? 1 : 0);
  }

  void write(const Path& path) const { file_.write(path); }

 private:
  void add_embeddings() {
    const std::string source = "encoder/embeddings_0/weight";
    const std::string target = "decoder/embeddings/weight";
    const std::string output = "decoder/projection/weight";
    add(target, model_.shares_input_table() ? "embedding" : "target_embedding");
    model_.shares_input_table() ? file_.add_alias(source, target) : add(source, "source_embedding");
    model_.has_output_table() ? add(output, "output.weight") : file_.add_alias(output, target);
    file_.add_tensor("decoder/projection/bias", {vocabulary_.target_size}, [this] {
      std::vector<float> bias = values("output.bias");
      for (const int id : banned_) bias[id] = banned_bias;
      return bias;
    });
  }

  std::string scheme_of(const std::string& side) const {
    return side == "encoder" ? model_.encoder_positions() : model_.decoder_positions();
  }

  void add_stack(const std::string& side, const StackConfig& stack) {
    file_.add_int16(side + "/num_heads", static_cast<int16_t>(stack.heads));
    file_.add_int8(side + "/pre_norm", model_.norm == NormPlace::pre ? 1 : 0);
    file_.add_int8(side + "/activation", activation_number(stack.activation));
    file_.add_int8(side + "/scale_embeddings", model_.scale_embeddings ? 1 : 0);
    if (scheme_of(side) != "rotary" && scheme_of(side) != "relative") {
      const int rows = std::max(exported_positions, model_.max_positions);
      file_.add_tensor(side + "/position_encodings/encodings", {rows, model_.dim},
                       [this, side, rows] { return positions(side, rows); });
    }
    if (model_.norm == NormPlace::pre) add_norm(side + "/layer_norm", side + ".final_norm");
    if (model_.norm_embeddings) add_norm(side + "/layernorm_embedding", side + ".input_norm");
    for (int layer = 0; layer < stack.layers; ++layer) {
      const std::string to = fmt::format("{}/layer_{}/", side, layer);
      const std::string from = fmt::format("{}.layers.{}.", side, layer);
      add_block(to + "self_attention", from + "self", {"qkv", "out"});
      add_attention(to + "self_attention/", from + "self.", stack.self_attention, stack);
      add_relative_positions(to + "self_attention/", side, stack);
      if (side == "decoder") {
        add_block(to + "attention", from + "cross", {"query", "kv", "out"});
        add_attention(to + "attention/", from + "cross.", model_.decoder.attention, stack);
      }
      const bool is_gated = has(from + "ffn.gate.weight");
      add_block(to + "ffn", from + "ffn", {is_gated ? "gate" : "in", "out"});
      if (is_gated) add(to + "ffn/linear_0_noact/weight", from + "ffn.in.weight");
    }
  }

  void add_attention(const std::string& to, const std::string& from, const AttentionConfig& attention,
                     const StackConfig& stack) {
    const int d = stack.head_width(model_.dim);
    if (stack.head_dim > 0) file_.add_int32(to + "head_dim", d);
    if (stack.kv_head_count() != stack.heads) file_.add_int32(to + "num_heads_kv", stack.kv_heads);
    float scale = attention.score == "scaled_dot" ? 1 / std::sqrt(static_cast<float>(d)) : 1;
    if (attention.score == "cosine") {
      // RMS normalisation leaves a vector with the length sqrt(d).
      scale = values(from + "score.gain")[0] / static_cast<float>(d);
      for (const char* norm : {"q_norm/gamma", "k_norm/gamma"}) {
        file_.add_tensor(to + norm, {d}, [d] { return std::vector<float>(d, 1); });
      }
    }
    file_.add_float(to + "queries_scale", scale / attention.temperature);
    if (attention.gate) add_gate(to, from);
  }

  // The gate's rows go below those of the queries, the keys and the values.
  void add_gate(const std::string& to, const std::string& from) {
    const std::string first = from + "qkv";
    const int rows = parameter(first + ".weight").rows + parameter(from + "gate.weight").rows;
    file_.add_int8(to + "output_gate", 1);
    file_.add_tensor(to + "linear_0/weight", {rows, model_.dim}, [=, this] {
      std::vector<float> weights = values(first + ".weight");
      std::ranges::copy(values(from + "gate.weight"), std::back_inserter(weights));
      return weights;
    });
    file_.add_tensor(to + "linear_0/bias", {rows}, [=, this] {
      std::vector<float> bias = values(first + ".bias");
      bias.resize(rows);
      return bias;
    });
  }

  void add_relative_positions(const std::string& to, const std::string& side, const StackConfig& stack) {
    if (scheme_of(side) == "rotary") {
      file_.add_int32(to + "rotary_dim", stack.head_width(model_.dim));
      file_.add_int8(to + "rotary_interleave", 0);
    } else if (scheme_of(side) == "relative") {
      add(to + "relative_attention_bias", side + ".positions");
      file_.add_int32(to + "relative_attention_max_distance", RelativePositions::max_distance);
    }
  }

  void add_block(const std::string& to, const std::string& from, const std::vector<std::string>& linears) {
    add_norm(to + "/layer_norm", from + "_norm");
    for (size_t i = 0; i < linears.size(); ++i) {
      const std::string name = fmt::format("{}.{}.", from, linears[i]);
      add(fmt::format("{}/linear_{}/weight", to, i), name + "weight");
      if (has(name + "bias")) add(fmt::format("{}/linear_{}/bias", to, i), name + "bias");
    }
  }

  // To CTranslate2, a norm without a bias is an RMS norm.
  void add_norm(const std::string& to, const std::string& from) {
    add(to + "/gamma", from + ".gain");
    if (model_.norm_type != "rms") add(to + "/beta", from + ".bias");
  }

  bool has(const std::string& name) const {
    return std::ranges::count(table_.entries(), name, &ParameterInfo::name) > 0;
  }

  void add(const std::string& to, const std::string& from) {
    file_.add_tensor(to, stored_shape(parameter(from)), [this, from] { return values(from); });
  }

  // Returns a [rows, dim] table. It is always written out, since CTranslate2's own sinusoids differ.
  std::vector<float> positions(const std::string& side, int rows) const {
    if (scheme_of(side) == "sinusoidal") return sinusoidal_positions(0, rows, model_.dim);
    expect(scheme_of(side) == "learned" || scheme_of(side) == "none", "each exportable position scheme has a table");
    const size_t dim = model_.dim;
    std::vector<float> table = scheme_of(side) == "learned" ? values(side + ".positions") : std::vector<float>(dim);
    while (table.size() < rows * dim) table.push_back(table[table.size() - dim]);
    return table;
  }

  const ParameterInfo& parameter(const std::string& name) const {
    const auto found = std::ranges::find(table_.entries(), name, &ParameterInfo::name);
    expect(found != table_.entries().end(), "a standard Transformer has every exported parameter");
    return *found;
  }

  std::vector<float> values(const std::string& name) const {
    const std::span<const float> stored = weights_.read(parameter(name));
    std::vector<float> copy(stored.begin(), stored.end());
    weights_.done(parameter(name));
    return copy;
  }

  ModelConfig model_;
  VocabularyShape vocabulary_;
  std::vector<int> banned_ = vocabulary_.never_generated;
  ParameterTable table_;
  WeightSource& weights_;
  CTranslate2File file_;
};

}  // namespace

void write_ctranslate2_model(const SavedModel& model, const Path& path) { TransformerExport(model).write(path); }

}  // namespace heed
