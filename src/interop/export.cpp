#include "interop/export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/held_folder.hpp"
#include "config/schema.hpp"
#include "interop/ctranslate2_file.hpp"
#include "io/json.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

// CTranslate2 cuts its input at this many tokens by default, and fails past the end of the table.
constexpr int exported_positions = 1024;
// This is out of any search's reach, yet finite in float16.
constexpr float banned_bias = -30000;

// Only what a key's declaration allows can pass, so a new key's other values and a registry's new entries are refused
// until this file learns to write them.
void check_exportable(Config config) {
  Config plain = config_with_all_keys();
  const std::vector<Key> defaults = keys_of(plain);
  for (const Key& key : keys_of(config)) {
    if (!key.use.holds || key.policy.exporting != Export::listed_values) continue;
    std::vector<std::string> allowed(key.exportable_values.begin(), key.exportable_values.end());
    if (allowed.empty()) allowed.push_back(value_as_text(*find_key(defaults, key.name)));
    const std::string value = value_as_text(key);
    if (std::ranges::count(allowed, value) > 0) continue;
    refuse("{} is {}, which cannot be exported to CTranslate2: it would have to be {}", key.name, value,
           fmt::join(allowed, " or "));
  }
}

int8_t activation_number(const std::string& activation) {
  static const std::map<std::string, int8_t> numbers{{"relu", 0}, {"swish", 2}, {"gelu", 3}};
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
    add_embeddings();
    add_stack("encoder", model_.encoder);
    add_stack("decoder", model_.decoder);
    file_.add_int8("decoder/start_from_zero_embedding", vocabulary_.start == VocabularyShape::zero_start ? 1 : 0);
  }

  void write(const Path& path) const { file_.write(path); }

 private:
  void add_embeddings() {
    const Tying tying = model_.tie_embeddings;
    const std::string source = "encoder/embeddings_0/weight";
    const std::string target = "decoder/embeddings/weight";
    const std::string output = "decoder/projection/weight";
    add(target, tying == Tying::all ? "embedding" : "target_embedding");
    tying == Tying::all ? file_.add_alias(source, target) : add(source, "source_embedding");
    tying == Tying::none ? add(output, "output.weight") : file_.add_alias(output, target);
    file_.add_tensor("decoder/projection/bias", {vocabulary_.target_size}, [this] {
      std::vector<float> bias = values("output.bias");
      for (const int id : vocabulary_.never_generated) bias[id] = banned_bias;
      return bias;
    });
  }

  void add_stack(const std::string& side, const StackConfig& stack) {
    file_.add_int16(side + "/num_heads", static_cast<int16_t>(stack.heads));
    file_.add_int8(side + "/pre_norm", model_.norm == NormPlace::pre ? 1 : 0);
    file_.add_int8(side + "/activation", activation_number(stack.activation));
    file_.add_int8(side + "/scale_embeddings", model_.scale_embeddings ? 1 : 0);
    const int rows = std::max(exported_positions, model_.max_positions);
    file_.add_tensor(side + "/position_encodings/encodings", {rows, model_.dim},
                     [this, side, rows] { return positions(side, rows); });
    if (model_.norm == NormPlace::pre) add_norm(side, side + ".final_norm");
    for (int layer = 0; layer < stack.layers; ++layer) {
      const std::string to = fmt::format("{}/layer_{}/", side, layer);
      const std::string from = fmt::format("{}.layers.{}.", side, layer);
      add_block(to + "self_attention", from + "self", {"qkv", "out"});
      if (side == "decoder") add_block(to + "attention", from + "cross", {"query", "kv", "out"});
      add_block(to + "ffn", from + "ffn", {"in", "out"});
    }
  }

  void add_block(const std::string& to, const std::string& from, const std::vector<std::string>& linears) {
    add_norm(to, from + "_norm");
    for (size_t i = 0; i < linears.size(); ++i) {
      for (const char* part : {"weight", "bias"}) {
        add(fmt::format("{}/linear_{}/{}", to, i, part), fmt::format("{}.{}.{}", from, linears[i], part));
      }
    }
  }

  void add_norm(const std::string& to, const std::string& from) {
    add(to + "/layer_norm/gamma", from + ".gain");
    add(to + "/layer_norm/beta", from + ".bias");
  }

  void add(const std::string& to, const std::string& from) {
    file_.add_tensor(to, stored_shape(parameter(from)), [this, from] { return values(from); });
  }

  // Returns a [rows, dim] table. It is always written out, since CTranslate2's own sinusoids differ.
  std::vector<float> positions(const std::string& side, int rows) const {
    if (model_.positions == "sinusoidal") return sinusoidal_positions(0, rows, model_.dim);
    expect(model_.positions == "learned" || model_.positions == "none", "each exportable position scheme has a table");
    const size_t dim = model_.dim;
    std::vector<float> table = model_.positions == "learned" ? values(side + ".positions") : std::vector<float>(dim);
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
  ParameterTable table_;
  WeightSource& weights_;
  CTranslate2File file_;
};

std::string vocabulary_json(const Tokenizer& tokenizer) {
  std::vector<std::string> pieces = tokenizer.pieces();
  for (std::string& piece : pieces) piece = json_string(piece);
  return fmt::format("[\n{}\n]\n", fmt::join(pieces, ",\n"));
}

std::string settings_json(const SavedModel& model) {
  const Tokenizer& target = model.tokenizers.target();
  const std::vector<std::string> pieces = target.pieces();
  const int start = model.tokenizers.shape().start;
  return fmt::format(R"({{
  "add_source_bos": false,
  "add_source_eos": true,
  "bos_token": {0},
  "decoder_start_token": {0},
  "eos_token": {1},
  "unk_token": {2},
  "layer_norm_epsilon": {3}
}}
)",
                     json_string(pieces[start == VocabularyShape::zero_start ? target.end() : start]),
                     json_string(pieces[target.end()]), json_string(pieces[target.unknown()]),
                     model.config.model.norm_epsilon);
}

// Returns every file but model.bin. An empty one is to be deleted, in case an earlier export left it.
NamedBytes small_files(const SavedModel& model) {
  const Tokenizers& tokenizers = model.tokenizers;
  const bool is_shared = tokenizers.share_vocabulary();
  NamedBytes files{{"config.json", settings_json(model)},
                   {"shared_vocabulary.json", is_shared ? vocabulary_json(tokenizers.source()) : ""},
                   {"source_vocabulary.json", is_shared ? "" : vocabulary_json(tokenizers.source())},
                   {"target_vocabulary.json", is_shared ? "" : vocabulary_json(tokenizers.target())}};
  NamedBytes tokenizer_files = tokenizers.files();
  for (const std::string& name : Tokenizers::file_names()) {
    if (name.ends_with(".model")) files[name] = std::move(tokenizer_files[name]);
  }
  return files;
}

void check_destination(const Path& out, const NamedBytes& files, bool overwrite) {
  if (fs::exists(out / "model.bin") && !fs::exists(out / weights_file_name)) {
    if (!overwrite)
      refuse("{} already holds a model: add --overwrite to replace it, or choose another --out", out.string());
    return;
  }
  for (const auto& [name, bytes] : files) {
    if (fs::exists(out / name))
      refuse("{} is in the way, and is no earlier export: choose another --out", (out / name).string());
  }
}

}  // namespace

void export_ctranslate2(const SavedModel& model, const Path& out, bool overwrite) {
  check_exportable(model.config);
  const NamedBytes files = small_files(model);
  HeldFolder folder(out);
  folder.lock();
  check_destination(out, files, overwrite);
  TransformerExport(model).write(folder.path() / "model.bin");
  for (const auto& [name, bytes] : files) {
    bytes.empty() ? remove_file(folder.path() / name) : write_file(folder.path() / name, bytes);
  }
  log::info("Exported to {}", folder.name().string());
}

}  // namespace heed
