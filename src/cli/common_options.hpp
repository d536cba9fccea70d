#pragma once

#include <CLI/CLI.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/os/files.hpp"
#include "translate/formats.hpp"
#include "translate/loading.hpp"

// These are the kinds of value that heed's options take, and the options that several commands share. Only sources of
// src/cli may include this header, because CLI11 is slow to compile.
namespace heed::cli {

/// Pass this to transform(). It reads decimal digits only, since CLI11 alone would take 010 for eight.
CLI::Validator whole_number(uint64_t low, uint64_t high);

/// A flag that mirrors a config key takes that key's range. Pass these to transform() too.
CLI::Validator whole_number_like(const char* key_name);
CLI::Validator number_like(const char* key_name);

/// These refuse an empty path, which an unset shell variable gives and which would pass for an absent option.
CLI::Option* add_path(CLI::App& app, const char* names, const char* value_name, Path& path, const char* help);
CLI::Option* add_paths(CLI::App& app, const char* names, const char* value_name, std::vector<Path>& paths,
                       const char* help);

/// Adds an option that takes one value each time that it is given.
CLI::Option* add_setting(CLI::App& app, const char* names, const char* value_name, std::vector<std::string>& values,
                         const char* help);

/// Adds an option that takes one of a few names. `Target` is `Value`, or an optional one.
template <typename Value, typename Target>
CLI::Option* add_choice(CLI::App& app, const char* names, Target& target,
                        const std::vector<std::pair<std::string, Value>>& choices, const char* help) {
  std::string listed;
  for (const auto& choice : choices) listed += (listed.empty() ? "" : "|") + choice.first;
  // The transform added last runs first. It keeps out the enumerators' numbers, which CheckedTransformer accepts.
  return app.add_option(names, target, help)
      ->type_name(listed)
      ->transform(CLI::CheckedTransformer(choices).description(""))
      ->transform(CLI::IsMember(choices).description(""));
}

/// Adds --set and --threads.
void declare_settings(CLI::App& app, Overrides& overrides, int& threads);

/// Adds --device. The second opens it too, as soon as the command line has been read.
void declare_device(CLI::App& app, std::string& name);
void declare_device(CLI::App& app, const Device*& device);

/// Adds --source-language, --target-language and --source-prefix.
void declare_languages(CLI::App& app, LoadSettings& loading);

/// Adds all of those, with --precision and --ensemble.
void declare_loading(CLI::App& app, LoadSettings& loading);

/// Adds --glossary, --memory, --protect and --verbatim.
void declare_text(CLI::App& app, LoadSettings& loading);
/// Adds --split-sentences and --whole-lines.
void declare_sentences(CLI::App& app, Sentences& sentences);

void declare_encoding(CLI::App& app, std::string& encoding);
void declare_output(CLI::App& app, Path& output, OutputFormat& format);

inline constexpr const char* model_help = "A model folder, or a config whose output is one";

/// Holds the options that change a model's `decoding` settings.
class SearchOptions {
 public:
  void declare(CLI::App& app);
  void declare_sampling(CLI::App& app);
  /// `n_best` widens a beam that the user did not give.
  SearchConfig applied_to(SearchConfig search, int n_best = 1) const;

 private:
  std::optional<int> beam_;
  std::optional<float> length_penalty_;
  std::optional<int> no_repeat_ngram_;
  bool sample_ = false;
  std::optional<float> temperature_;
  std::optional<int> top_k_;
  std::optional<float> top_p_;
  std::optional<uint64_t> seed_;
};

}  // namespace heed::cli
