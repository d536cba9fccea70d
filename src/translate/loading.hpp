#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "config/config_file.hpp"
#include "models/heads.hpp"
#include "translate/translator.hpp"

namespace heed {

inline constexpr std::array<std::pair<const char*, Precision>, 4> precision_names{{{"float32", Precision::float32},
                                                                                   {"int8", Precision::int8},
                                                                                   {"tf32", Precision::tf32},
                                                                                   {"bfloat16", Precision::bfloat16}}};

struct LoadSettings {
  /// These models translate together with the first. All must have the same tokenizers.
  std::vector<Path> ensemble;
  /// These apply to the first model's config.
  Overrides overrides;
  Precision precision = Precision::float32;
  int threads = available_cores();
  /// If this is null, choose_device() picks one.
  const Device* device = nullptr;
  /// If the results will go to a file, or to "-", this names it. It is refused if it belongs to a model.
  Path output;
  /// These replace the config's, and are refused if the model does not translate them.
  Languages languages;
  std::optional<std::string> source_prefix;
  /// These add to the config's `text` settings.
  TextConfig text;
  AidFiles aids;
  /// These heads of the first model add nothing to their layers' output.
  std::vector<Head> masked_heads;
};

/// `model` is a model folder, or a config whose `output` is one.
std::unique_ptr<TextTranslator> load_translator(const Path& model, const LoadSettings& options = {});

}  // namespace heed
