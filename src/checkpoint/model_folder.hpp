#pragma once

#include <memory>
#include <string_view>

#include "base/os/open_file.hpp"
#include "checkpoint/weights.hpp"
#include "config/config_file.hpp"
#include "tokenizer/tokenizers.hpp"

// docs/model-format.md describes the folder.
namespace heed {

inline constexpr std::string_view config_file_name = "config.json";
inline constexpr std::string_view weights_file_name = "model.safetensors";
inline constexpr std::string_view metrics_file_name = "metrics.jsonl";
inline constexpr std::string_view curves_file_name = "curves.html";

/// Reads the config of a model folder, or of the folder that a config's `output` names. In the result, `output` is that
/// folder. Everything comes from its config.json, except the `data` and `decoding` keys that a config or an override
/// gives.
Config read_model_config(const Path& model, const Overrides& overrides = {});

/// This works for a run that has no weights yet.
Tokenizers read_tokenizers(const Path& folder);

/// Holds all that is needed to translate with a model, or to fine-tune it.
struct SavedModel {
  Config config;
  Tokenizers tokenizers;
  /// The weights are known to belong to the tokenizer, and to have the shapes that the config asks for.
  std::unique_ptr<WeightsFile> weights;
};

SavedModel open_model(const Path& model, const Overrides& overrides = {});

/// Holds the right to write a model folder, which only one process can have at a time.
class ModelFolderWriter {
 public:
  /// Creates the folder if need be. Refuses if another process holds it, or if files that heed did not write have
  /// the names that it needs.
  explicit ModelFolderWriter(Path folder);

  const Path& path() const { return folder_; }
  /// Tells whether a run, or an import, has been started here.
  bool holds_run() const;

  /// Deletes the files of any earlier run, and no others; then writes the config and the tokenizer.
  void start(const Config& config, const Tokenizers& tokenizers) const;
  /// Rewrites config.json alone, as after a resume with a larger budget.
  void save_config(const Config& config) const;
  void save_weights(const ParameterTable& table, WeightSource& source, const Tokenizers& tokenizers) const;

 private:
  Path folder_;
  OpenFile lock_;
};

}  // namespace heed
