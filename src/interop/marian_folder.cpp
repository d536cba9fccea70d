#include "interop/marian_folder.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "config/config_file.hpp"
#include "io/json.hpp"
#include "io/lines.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

constexpr int largest_marian_number = 1'000'000;

Path downloaded_file(const Path& folder, const char* name) {
  Path file = folder / name;
  if (!fs::is_regular_file(file)) {
    refuse(
        "{} has no {}. A Hugging Face Marian folder has config.json, source.spm, target.spm, vocab.json, and "
        "model.safetensors or pytorch_model.bin",
        folder.string(), name);
  }
  if (fs::file_size(file) < 1024 && read_file(file).starts_with("version https://git-lfs")) {
    refuse("{} is only a Git LFS pointer: fetch the file itself with `git lfs pull`", file.string());
  }
  return file;
}

// One of the folder's JSON objects.
class Settings {
 public:
  enum class Need { required, optional };

  Settings(const Path& folder, const char* name, Need need) : file_((folder / name).string()), values_(Json::object()) {
    if (need == Need::optional && !fs::exists(file_)) return;
    values_ = parse_json(read_text(downloaded_file(folder, name)), file_);
    if (!values_.is_object()) refuse("{} is not a JSON object", file_);
  }

  const std::string& file() const { return file_; }
  const Json& values() const { return values_; }
  bool has(const char* key) const { return values_.contains(key) && !values_[key].is_null(); }

  int count(const std::string& key) const {
    if (!has(key.c_str())) refuse("{} lacks {}", file_, key);
    const Json& value = values_[key];
    require(value.is_number_unsigned() && value.get<uint64_t>() <= largest_marian_number, key);
    return value.get<int>();
  }
  int count(const char* key, int absent) const { return has(key) ? count(key) : absent; }
  bool flag(const char* key, bool absent) const {
    require(!has(key) || values_[key].is_boolean(), key);
    return has(key) ? values_[key].get<bool>() : absent;
  }
  std::string text(const char* key, const char* absent) const {
    require(!has(key) || values_[key].is_string(), key);
    return has(key) ? values_[key].get<std::string>() : absent;
  }

 private:
  void require(bool holds, const std::string& key) const {
    if (!holds) refuse("{}: {} cannot be {}", file_, key, json_excerpt(values_[key]));
  }

  std::string file_;
  Json values_;
};

std::string read_activation(const Settings& settings) {
  const std::string name = settings.text("activation_function", "gelu");
  if (name == "relu") return "relu";
  if (name == "gelu") return "gelu";
  if (name == "swish" || name == "silu") return "swish";
  refuse("{}: activation_function is {}, and heed has only relu, gelu and swish", settings.file(), name);
}

void read_stack(const Settings& settings, const std::string& side, StackConfig& stack) {
  stack.layers = settings.count(side + "_layers");
  stack.heads = settings.count(side + "_attention_heads");
  stack.ffn_dim = settings.count(side + "_ffn_dim");
  stack.activation = read_activation(settings);
}

ModelConfig read_architecture(const Settings& settings, bool has_one_table) {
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
  const Settings ids(folder, name, Settings::Need::required);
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

Tokenizers read_marian_tokenizers(const Path& folder, const Settings& settings, bool is_separate, bool is_shared) {
  TokenizerParts parts;
  parts.source_model = read_file(downloaded_file(folder, "source.spm"));
  parts.target_model = read_file(downloaded_file(folder, "target.spm"));
  const int source_size = settings.count("vocab_size");
  const int target_size = is_shared ? source_size : settings.count("decoder_vocab_size", source_size);
  parts.source_vocabulary = read_vocabulary(folder, "vocab.json", source_size);
  if (is_separate || target_size != source_size) {
    parts.target_vocabulary = read_vocabulary(folder, is_separate ? "target_vocab.json" : "vocab.json", target_size);
  }
  try {
    return Tokenizers(std::move(parts));
  } catch (const InputError& error) {
    refuse("{}: source.spm or target.spm cannot be used: {}", folder.string(), error.what());
  }
}

void check_special_ids(const Settings& settings, const VocabularyShape& vocabulary) {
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

TokenizerConfig describe_units(const Tokenizers& tokenizers) {
  TokenizerConfig config{.units = {.type = UnitType::unigram, .size = tokenizers.source().size()}};
  if (!tokenizers.share_vocabulary()) {
    config.source = config.units;
    config.target = UnitConfig{.type = UnitType::unigram, .size = tokenizers.target().size()};
  }
  return config;
}

ForeignWeights read_marian_weights(const Path& folder) {
  if (fs::exists(folder / "model.safetensors")) return read_safetensors(downloaded_file(folder, "model.safetensors"));
  if (fs::exists(folder / "pytorch_model.bin")) return read_torch_file(downloaded_file(folder, "pytorch_model.bin"));
  refuse(
      "{} has neither model.safetensors nor pytorch_model.bin. Sharded, TensorFlow, Flax and ONNX weights cannot be "
      "imported: save the model as one file",
      folder.string());
}

}  // namespace

MarianFolder read_marian_folder(const Path& folder) {
  if (!fs::is_directory(folder)) {
    refuse(
        "{} is not a folder. Download the model first, as with `hf download Helsinki-NLP/opus-mt-en-de --local-dir "
        "opus-mt-en-de`",
        folder.string());
  }
  const Settings settings(folder, "config.json", Settings::Need::required);
  if (settings.has("format_version")) refuse("{} is a heed model folder already", folder.string());
  if (const std::string type = settings.text("model_type", "missing"); type != "marian") {
    refuse("{}: model_type is {}, and only `marian` (OPUS-MT) can be imported", settings.file(), type);
  }
  const Settings tokenizer(folder, "tokenizer_config.json", Settings::Need::optional);
  const Settings generation(folder, "generation_config.json", Settings::Need::optional);
  const bool is_shared = settings.flag("share_encoder_decoder_embeddings", true);
  const Tokenizers tokenizers =
      read_marian_tokenizers(folder, settings, tokenizer.flag("separate_vocabs", false), is_shared);
  check_special_ids(settings, tokenizers.shape());

  Config config;
  config.data.languages = {tokenizer.text("source_lang", ""), tokenizer.text("target_lang", "")};
  config.tokenizer = describe_units(tokenizers);
  config.model = read_architecture(settings, is_shared && tokenizers.share_vocabulary());
  config.decoding.beam = generation.count("num_beams", settings.count("num_beams", config.decoding.beam));
  try {
    check_config(config);
  } catch (const InputError& error) {
    refuse("{} describes a model that heed cannot build: {}", settings.file(), error.what());
  }
  return {config, tokenizers, read_marian_weights(folder)};
}

}  // namespace heed
