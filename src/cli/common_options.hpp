#pragma once

#include "cli/options.hpp"
#include "translate/formats.hpp"
#include "translate/loading.hpp"

// Options that several commands have.
namespace heed::cli {

/// --set and --threads.
void declare_settings(Options& options, Overrides& overrides, int& threads);

/// Those, with --precision and --ensemble.
void declare_loading(Options& options, LoadSettings& loading);

void declare_encoding(Options& options, std::string& encoding);
void declare_output(Options& options, Path& output, OutputFormat& format);

inline constexpr const char* model_help = "A model folder, or a config whose output is one";

/// The options that change a model's `decoding` settings.
class SearchOptions {
 public:
  void declare(Options& options);
  void declare_sampling(Options& options);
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
