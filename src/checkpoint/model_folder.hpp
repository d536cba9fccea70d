#pragma once

#include <memory>

#include "base/os/held_folder.hpp"
#include "base/os/open_file.hpp"
#include "checkpoint/model_files.hpp"
#include "checkpoint/weights.hpp"
#include "config/config_file.hpp"
#include "tokenizer/tokenizers.hpp"

// docs/model-format.md describes the folder.
namespace heed {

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

/// Holds the right to write a model folder, which only one process can have at a time. If the folder is renamed,
/// the writing follows it.
class ModelFolderWriter {
 public:
  /// Creates the folder if need be. Refuses if another process holds it, or if files that heed did not write have
  /// the names that it needs.
  explicit ModelFolderWriter(const Path& folder);

  /// Returns the path to write through, once a run has been started. Throws if the folder has been deleted or emptied.
  const Path& path() const;
  /// Returns what the folder is called now.
  Path name() const { return folder_.name(); }
  /// Tells whether a run, or an import, has been started here.
  bool holds_run() const;

  /// Deletes the files of any earlier run, and no others; then writes the config and the tokenizer.
  void start(const Config& config, const Tokenizers& tokenizers) const;
  /// Rewrites config.json alone, as after a resume with a larger budget.
  void save_config(const Config& config) const;
  void save_weights(const ParameterTable& table, WeightSource& source, const Tokenizers& tokenizers) const;

 private:
  HeldFolder folder_;
  OpenFile lock_;
};

}  // namespace heed
