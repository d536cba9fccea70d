#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "data/pairs.hpp"
#include "tokenizer/tokenizers.hpp"
#include "translate/pair_attention.hpp"
#include "translate/routes.hpp"
#include "translate/translation.hpp"
#include "translate/workers.hpp"

namespace heed {

struct DecodeOptions {
  SearchConfig search;
  /// A line gets up to this many different translations, at most the beam; or this many samples.
  int n_best = 1;
  bool split_sentences = false;
  bool token_scores = false;
  bool alignments = false;
  /// A thread's batch has this many sentences. With 0, the size is fitted to the beam.
  int batch_size = 0;
};

struct SourceLine {
  std::string text;
  /// The translation must begin with this.
  std::string prefix;
  /// This keys the random draws of sampling.
  int64_t number = 0;
  /// An empty language stands for that of the config.
  Languages languages;
};

struct TranslatedLine {
  /// The best comes first, and there is always one: a blank line has one empty translation.
  std::vector<Alternative> alternatives;
  /// This is empty unless the line was treated in a way that the user should know of.
  std::string warning;
};

struct ScoredPair {
  double log_probability = 0;
  /// These are the target's pieces, end-of-sentence included, and the log-probability of each.
  std::vector<std::string> tokens;
  std::vector<double> token_scores;
  std::string warning;
};

/// Translates text with a model or an ensemble. It is thread-safe: calls take turns, and each uses all the threads.
class TextTranslator {
 public:
  /// `config` and `tokenizers` are the first model's.
  TextTranslator(Config config, Tokenizers tokenizers, std::vector<std::shared_ptr<const InferenceModel>> models,
                 int threads);

  const Config& config() const { return config_; }
  const Tokenizers& tokenizers() const { return tokenizers_; }
  int threads() const { return threads_; }

  /// Tells whether a line's languages choose what the model does.
  bool is_multilingual() const;
  /// Lists the directions. A model of one direction may not know its languages, which are then empty.
  std::vector<Languages> language_pairs() const;

  /// Throws InputError for options that contradict each other or the model.
  void check(const DecodeOptions& options) const;

  /// Throws InputError unless the model can translate these languages, which may be empty as those of a line may.
  void check(const Languages& languages) const { routes_(languages); }

  /// Returns one result for each line, in order. Lines are valid UTF-8, and need no cleaning.
  std::vector<TranslatedLine> translate(std::span<const SourceLine> lines, const DecodeOptions& options,
                                        const ProgressCallback& on_progress = {}) const;

  /// Measures how likely the model finds each target, given its source.
  std::vector<ScoredPair> score(std::span<const TextPair> pairs, const ProgressCallback& on_progress = {}) const;

  /// Returns the first model's attention over each pair. A blank target stands for the model's own translation.
  /// Each side is cut to its first `longest_attended` pieces. No source may be blank.
  std::vector<PairAttention> attend(std::span<const TextPair> pairs, const SearchConfig& search) const;

 private:
  Config config_;
  Tokenizers tokenizers_;
  std::vector<std::shared_ptr<const InferenceModel>> models_;
  int threads_;
  LanguageRoutes routes_;
  mutable std::mutex turn_;
  mutable Workers workers_;
};

}  // namespace heed
