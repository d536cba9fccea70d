#pragma once

#include <memory>
#include <string_view>

#include "checkpoint/weights.hpp"
#include "config/config_file.hpp"
#include "tokenizer/tokenizers.hpp"

// docs/model-format.md describes the folder.
namespace heed {

inline constexpr std::string_view config_file_name = "config.json";
inline constexpr std::string_view weights_file_name = "model.safetensors";
inline constexpr std::string_view metrics_file_name = "metrics.jsonl";
inline constexpr std::string_view curves_file_name = "curves.html";

/// The config of MODEL: a model folder, or a config whose `output` is one. In the result, `output` is that folder.
/// All comes from the folder's config.json, but the `data` and `decoding` keys that a config or an override gives.
Config read_model_config(const Path& model, const Overrides& overrides = {});

/// For a run that may have no weights yet.
Tokenizers read_tokenizers(const Path& folder);

/// All that is needed to translate with a model, or to fine-tune it.
struct SavedModel {
  Config config;
  Tokenizers tokenizers;
  /// Known to belong to the tokenizer, and to have the shapes that the config asks for.
  std::unique_ptr<WeightsFile> weights;
};

SavedModel open_model(const Path& model, const Overrides& overrides = {});

/// The right to write a model folder, which one process at a time can hold.
class ModelFolderWriter {
 public:
  /// Creates the folder if need be. Refuses if another process holds it, or if files that heed did not write have
  /// the names that it needs.
  explicit ModelFolderWriter(Path folder);
  ~ModelFolderWriter();
  ModelFolderWriter(const ModelFolderWriter&) = delete;
  ModelFolderWriter& operator=(const ModelFolderWriter&) = delete;

  const Path& path() const { return folder_; }
  /// Whether a run, or an import, has been started here.
  bool holds_run() const;

  /// Deletes the files of any earlier run, and no others; then writes the config and the tokenizer.
  void start(const Config& config, const Tokenizers& tokenizers) const;
  /// Rewrites config.json alone, as after a resume with a larger budget.
  void save_config(const Config& config) const;
  void save_weights(const ParameterTable& table, WeightSource& source, const Tokenizers& tokenizers) const;

 private:
  Path folder_;
  int lock_ = -1;
};

}  // namespace heed
