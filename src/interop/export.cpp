#include "interop/export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/os/held_folder.hpp"
#include "config/schema.hpp"
#include "interop/ctranslate2_model.hpp"
#include "io/json.hpp"
#include "models/shape.hpp"

namespace heed {
namespace {

namespace fs = std::filesystem;

// Only what a key's declaration allows can pass, so a new key's other values and a registry's new entries are refused
// until ctranslate2_model.cpp learns to write them.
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

void check_combinations(const ModelConfig& model) {
  constexpr float negligible_epsilon = 1e-5F;
  for (const AttentionBlock& block : attention_blocks(model)) {
    if (block.config.gate && block.stack.kv_head_count() == block.stack.heads) {
      refuse("{}.gate cannot be exported to CTranslate2, which has a gate only where kv_heads is below heads",
             block.key);
    }
    if (block.config.score == "cosine" && model.norm_epsilon > negligible_epsilon) {
      refuse(
          "{}.score is cosine, which can be exported to CTranslate2 only with a model.norm_epsilon of at most {}: "
          "CTranslate2 would add that to the squares of the queries and keys too",
          block.key, negligible_epsilon);
    }
  }
}

std::string vocabulary_json(const Tokenizer& tokenizer) {
  std::vector<std::string> pieces = tokenizer.pieces();
  for (std::string& piece : pieces) piece = json_string(piece);
  return fmt::format("[\n{}\n]\n", fmt::join(pieces, ",\n"));
}

std::string settings_json(const SavedModel& model) {
  const Tokenizer& target = model.tokenizers.target();
  const std::vector<std::string> pieces = target.pieces();
  const int start = model.tokenizers.shape().start;
  const std::string start_piece = json_string(pieces[start == VocabularyShape::zero_start ? target.end() : start]);
  const LanguageMarks& marks = model.tokenizers.parts().languages;
  return fmt::format(R"({{
  "add_source_bos": false,
  "add_source_eos": {4},
  "bos_token": {0},
  "decoder_start_token": {5},
  "eos_token": {1},
  "unk_token": {2},
  "layer_norm_epsilon": {3}
}}
)",
                     start_piece, json_string(pieces[target.end()]), json_string(pieces[target.unknown()]),
                     model.config.model.norm_epsilon, !marks.source_tag_last,
                     marks.target_tag_starts ? "null" : start_piece);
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
  check_combinations(model.config.model);
  const NamedBytes files = small_files(model);
  HeldFolder folder(out);
  folder.lock();
  check_destination(out, files, overwrite);
  write_ctranslate2_model(model, folder.path() / "model.bin");
  for (const auto& [name, bytes] : files) {
    bytes.empty() ? remove_file(folder.path() / name) : write_file(folder.path() / name, bytes);
  }
  log::info("Exported to {}", folder.name().string());
}

}  // namespace heed
